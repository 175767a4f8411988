#include "cli/repl/editor.h"

#include "base/memory.h"
#include "cli/repl/complete.h"

#include <histedit.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

enum {
    HISTORY_LINES = 2000,
    USUAL_COLUMNS = 80
};

struct Editor {
    const Prompt *prompt;
    EditLine *line;
    History *history;
    char *history_path; /* nullptr without a home folder */
    bool is_continuation, is_cancelled;
};

static Editor *editor_of(EditLine *line) {
    void *editor = nullptr;
    el_get(line, EL_CLIENTDATA, &editor);
    return editor;
}

static const char *sign(EditLine *line) {
    return editor_of(line)->is_continuation ? " ...> " : "pdec> ";
}

static unsigned char cancel(EditLine *line, int) {
    editor_of(line)->is_cancelled = true;
    const LineInfo *info = el_line(line);
    el_cursor(line, (int)(info->lastchar - info->cursor));
    el_insertstr(line, "^C");
    el_push(line, "\n");
    return CC_REFRESH;
}

static void print_choices(PdecWords choices) {
    struct winsize window = {};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    size_t width = 0;
    for (size_t c = 0; c < choices.count; c++)
        width = pdec_max(width, strlen(choices.items[c]) + 2);
    const size_t across = pdec_max((window.ws_col ? window.ws_col - 1U : USUAL_COLUMNS) / pdec_max(width, 1), 1);
    for (size_t c = 0; c < choices.count; c++)
        fprintf(stderr, "%s%-*s", c % across ? "" : "\n", (int)width, choices.items[c]);
    fputc('\n', stderr);
}

static unsigned char complete_word(EditLine *line, int) {
    const LineInfo *info = el_line(line);
    PdecArena *arena = pdec_arena_create();
    const Outline outline = outline_read(arena, editor_of(line)->prompt->state.text);
    const Completion completion =
        complete(&outline, pdec_arena_format(arena, "%.*s", (int)(info->cursor - info->buffer), info->buffer));
    unsigned char outcome = CC_REFRESH;
    if (*completion.addition) {
        el_insertstr(line, completion.addition);
    } else if (completion.choices.count > 1) {
        print_choices(completion.choices);
        outcome = CC_REDISPLAY;
    }
    pdec_arena_destroy(arena);
    return outcome;
}

static void open_history(Editor *editor) {
    HistEvent event;
    const char *home = getenv("HOME");
    editor->history = history_init();
    editor->history_path = home ? pdec_format("%s/.pdec_history", home) : nullptr;
    history(editor->history, &event, H_SETSIZE, HISTORY_LINES);
    history(editor->history, &event, H_SETUNIQUE, 1);
    if (editor->history_path)
        history(editor->history, &event, H_LOAD, editor->history_path);
    el_set(editor->line, EL_HIST, history, editor->history);
}

/* libedit copies a function's name and help, and el_end does not free the copies. That leak is not ours to mend. */
static void add_functions(EditLine *line) {
#ifdef __SANITIZE_ADDRESS__
    __lsan_disable();
#endif
    el_set(line, EL_ADDFN, "pdec-complete", "complete a word", complete_word);
    el_set(line, EL_ADDFN, "pdec-cancel", "give up the entry", cancel);
#ifdef __SANITIZE_ADDRESS__
    __lsan_enable();
#endif
}

/* While a line is edited Ctrl-C is a key, and while training runs it is caught. In between it must not end the
 * session. The prompt is written to standard error, which leaves standard output to results. */
Editor *editor_create(const Prompt *prompt) {
    signal(SIGINT, SIG_IGN);
    setlocale(LC_CTYPE, "C.UTF-8");
    Editor *editor = PDEC_NEW(Editor, 1);
    EditLine *line = el_init("pdec", stdin, stderr, stderr);
    *editor = (Editor){.prompt = prompt, .line = line};
    el_set(line, EL_CLIENTDATA, editor);
    el_set(line, EL_EDITOR, "emacs");
    el_set(line, EL_PROMPT, sign);
    el_set(line, EL_SIGNAL, 1);
    el_set(line, EL_SETTY, "-d", "-intr", nullptr);
    add_functions(line);
    static const char *const keys[][2] = {{"^I", "pdec-complete"},           {"^C", "pdec-cancel"},
                                          {"^R", "em-inc-search-prev"},      {"^W", "ed-delete-prev-word"},
                                          {"\\e[3~", "ed-delete-next-char"}, {"\\e[1~", "ed-move-to-beg"},
                                          {"\\e[4~", "ed-move-to-end"},      {"\\e[1;5D", "ed-prev-word"},
                                          {"\\e[1;5C", "em-next-word"}};
    for (size_t k = 0; k < PDEC_LENGTH(keys); k++)
        el_set(line, EL_BIND, keys[k][0], keys[k][1], nullptr);
    open_history(editor);
    el_source(line, nullptr);
    return editor;
}

void editor_destroy(Editor *editor) {
    if (!editor)
        return;
    el_end(editor->line);
    history_end(editor->history);
    free(editor->history_path);
    free(editor);
}

/* The file is written each time, so that a terminal that is closed loses nothing. */
static void remember(const Editor *editor, const char *line) {
    HistEvent event;
    history(editor->history, &event, H_ENTER, line);
    if (editor->history_path)
        history(editor->history, &event, H_SAVE, editor->history_path);
}

LineStatus editor_read(Editor *editor, bool is_continuation, const char **line) {
    editor->is_continuation = is_continuation;
    editor->is_cancelled = false;
    int count = 0;
    el_resize(editor->line);
    el_set(editor->line, EL_PREP_TERM, 1); /* before the sign shows, or a quick Ctrl-C or Ctrl-D would be lost */
    if (!(*line = el_gets(editor->line, &count))) {
        fputc('\n', stderr);
        return LINE_ENDED;
    }
    if (editor->is_cancelled)
        return LINE_CANCELLED;
    if ((*line)[strspn(*line, " \t\n")])
        remember(editor, *line);
    return LINE_READ;
}

void editor_offer(Editor *editor, const char *text) {
    el_push(editor->line, text);
}

bool editor_has_more(void) {
    return poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) > 0;
}
