#include "cli/repl/dispatch.h"

#include "base/memory.h"
#include "syntax/parse.h"
#include "syntax/suggest.h"

#include <ctype.h>
#include <string.h>

static Action help, quit;

static const PromptCommand commands[] = {
    {"train", prompt_train, ARGUMENT_TEXT, "[METHOD(...)] [--steps N]",
     "train from the weights at hand; Ctrl-C stops and keeps them",
     "tanabe dual penalty fit project --steps --seconds --tolerance --method --rate --batch --optimizer"},
    {"plot", prompt_plot, ARGUMENT_TEXT, "[EXPR, ...] [--at t=1] [-o FILE]", "draw curves or maps", "--at"},
    {"eval", prompt_eval, ARGUMENT_TEXT, "[EXPR, ...] [--at t=1] [--grid N]", "print a table of values",
     "--at --grid --points --extrapolate"},
    {"show", prompt_show, ARGUMENT_TEXT, "[WHAT]", "the program; or verdict, residuals, streams, llvm, asm, ast, EXPR",
     "program verdict residuals streams llvm asm ast"},
    {"drop", prompt_drop, ARGUMENT_TEXT, "WHICH", "remove a statement", nullptr},
    {"replace", prompt_replace, ARGUMENT_STATEMENT, "WHICH with STATEMENT", "put a statement in the place of another",
     "with"},
    {"edit", prompt_edit, ARGUMENT_TEXT, "WHICH", "bring a statement to the prompt, to change it", nullptr},
    {"add", prompt_add, ARGUMENT_STATEMENT, "STATEMENT", "add a statement, also a `train`, and replace none", nullptr},
    {"undo", prompt_undo, ARGUMENT_NONE, "", "take back the last change or training", nullptr},
    {"reset", prompt_reset, ARGUMENT_NONE, "", "forget the weights", nullptr},
    {"load", prompt_load, ARGUMENT_PATH, "FILE.pde", "read a program, and keep the weights that fit it", nullptr},
    {"init", prompt_init, ARGUMENT_PATH, "RUN", "take the weights of a run folder", nullptr},
    {"save", prompt_save, ARGUMENT_PATH, "[FILE.pde | RUN]", "write the program, or a run folder", nullptr},
    {"help", help, ARGUMENT_TEXT, "[COMMAND]", "print this list, or more on one command", nullptr},
    {"quit", quit, ARGUMENT_NONE, "", "leave; so do `exit` and Ctrl-D", nullptr},
    {"exit", quit, ARGUMENT_NONE, "", nullptr, nullptr},
};

static void print_command(const PromptCommand *command) {
    enum {
        COLUMN = 26
    };
    const int width = printf("  %s %s", command->name, command->usage);
    printf("%s%*s%s\n", width < COLUMN ? "" : "\n", COLUMN - (width < COLUMN ? width : 0), "", command->help);
}

static bool help(Prompt *prompt, const char *argument) {
    const PromptCommand *command = dispatch_find(argument);
    if (command && strstr(command->usage, "--"))
        return command->action(prompt, "--help");
    if (command && command->help) {
        print_command(command);
        return true;
    }
    puts("A statement joins the program. It replaces the one with the same name or label,\n"
         "or a term that gives the same left side its value on the same place.\n"
         "An expression prints its value or, where it varies with a coordinate, its form.\n");
    for (size_t c = 0; c < PDEC_LENGTH(commands); c++)
        if (commands[c].help)
            print_command(&commands[c]);
    puts("\nWHICH is a name, a label, a keyword such as `equation`, or a line of `show`.\n"
         "A line goes on after an operator, a comma, an open bracket or a backslash.");
    return true;
}

static bool quit(Prompt *prompt, const char *) {
    prompt->is_over = true;
    return true;
}

const PromptCommand *dispatch_command(size_t index) {
    return index < PDEC_LENGTH(commands) ? &commands[index] : nullptr;
}

size_t dispatch_word(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_' || (unsigned char)text[length] > 0x7f)
        length++;
    return length;
}

static bool starts_with_word(const char *text, const char *word) {
    return dispatch_word(text) == strlen(word) && strncmp(text, word, strlen(word)) == 0;
}

const PromptCommand *dispatch_find(const char *text) {
    for (size_t c = 0; c < PDEC_LENGTH(commands); c++)
        if (starts_with_word(text, commands[c].name))
            return &commands[c];
    return nullptr;
}

Keyword dispatch_keyword(const char *text) {
    size_t keyword = 0;
    while (keyword < KEYWORD_COUNT && !starts_with_word(text, keyword_name((Keyword)keyword)))
        keyword++;
    return (Keyword)keyword;
}

bool dispatch_is_clause(const char *text) {
    static const char *const words[] = {"and", "or", "in", "where", "from", "with", "over", "otherwise", "periodic"};
    for (size_t w = 0; w < PDEC_LENGTH(words); w++)
        if (starts_with_word(text, words[w]))
            return true;
    return false;
}

/* Without its comment, and the spaces around it. */
static const char *argument_of(const Prompt *prompt, const PromptCommand *command, const char *entry) {
    const char *start = entry + strlen(command->name);
    start += strspn(start, " \t\n");
    if (command->argument == ARGUMENT_STATEMENT)
        return start;
    size_t length = 0;
    for (size_t at = 0, quotes = 0; start[at]; at++) {
        quotes += start[at] == '"';
        if (start[at] == '#' && quotes % 2 == 0 && isspace((unsigned char)(start + at)[-1]))
            at += strcspn(start + at, "\n") - 1;
        else if (!isspace((unsigned char)start[at]))
            length = at + 1;
    }
    return pdec_arena_format(prompt->arena, "%.*s", (int)length, start);
}

static bool run_command(Prompt *prompt, const PromptCommand *command, const char *entry) {
    const char *argument = argument_of(prompt, command, entry);
    const char *usage =
        pdec_arena_format(prompt->arena, "write `%s%s%s`", command->name, *command->usage ? " " : "", command->usage);
    if (*argument && command->argument == ARGUMENT_NONE)
        return prompt_fail(prompt, usage, "`%s` takes nothing more", command->name);
    if (!*argument && command->argument != ARGUMENT_NONE && command->usage[0] != '[')
        return prompt_fail(prompt, usage, "`%s` needs more", command->name);
    return command->action(prompt, argument);
}

/* An undeclared word that is followed by another, or is close to a command, was hardly meant as an expression. */
static const char *find_misspelling(const char *entry, const char *word, bool is_expression) {
    Suggestion near = {.word = word};
    for (size_t c = 0; c < PDEC_LENGTH(commands); c++)
        suggestion_consider(&near, commands[c].name);
    for (size_t keyword = 0; keyword < KEYWORD_COUNT; keyword++)
        suggestion_consider(&near, keyword_name((Keyword)keyword));
    const char next = entry[strlen(word)];
    return strlen(word) > 2 && (next == ' ' ? !is_expression : !next && !strchr(word, '_')) ? near.best : nullptr;
}

/* As in a program, a declared name wins: with `const time = 2`, `time/2` is an expression. */
bool dispatch(Prompt *prompt, const char *entry) {
    entry += strspn(entry, " \t");
    const char *word = pdec_arena_format(prompt->arena, "%.*s", (int)dispatch_word(entry), entry);
    const Outline outline = prompt_outline(prompt);
    const bool is_declared = outline_find(&outline, word) != nullptr;
    const bool is_expression = syntax_parse_expression(prompt->arena, (PdecText){"", entry}, &(PdecDiagnostics){});
    const PromptCommand *command = dispatch_find(entry);
    if (is_declared && is_expression)
        return prompt_evaluate(prompt, entry);
    if (command)
        return run_command(prompt, command, entry);
    if (dispatch_keyword(entry) != KEYWORD_COUNT)
        return prompt_state(prompt, entry);
    if (!is_expression && dispatch_is_clause(entry))
        return prompt_fail(prompt, "end a line with `\\` to go on in the next, or bring the statement back with `edit`",
                           "`%s` cannot start a statement", word);
    const char *meant = is_declared ? nullptr : find_misspelling(entry, word, is_expression);
    if (meant)
        return prompt_fail(prompt, pdec_arena_format(prompt->arena, "did you mean `%s`?", meant),
                           "`%s` is no command, keyword or name", word);
    return prompt_evaluate(prompt, entry);
}
