#include "cli/repl/entry.h"

#include "base/memory.h"
#include "cli/repl/dispatch.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char byte_order_mark[] = "\xef\xbb\xbf";

/* An entry so far. */
typedef struct {
    FILE *stream;
    size_t indent;
    long depth;        /* of open brackets */
    bool is_statement; /* so that a later line may go on from it, even where it looks finished */
    bool has_operators;
    bool is_open; /* its last line asks for another */
} Draft;

/* `line` is a new string without its line break, or nullptr. */
static LineStatus read_line(EntryReader *reader, bool is_continuation, char **line) {
    *line = reader->waiting;
    reader->waiting = nullptr;
    if (*line)
        return LINE_READ;
    char *buffer = nullptr;
    const char *text = nullptr;
    LineStatus status = LINE_ENDED;
    if (!reader->is_ended && reader->editor) {
        status = editor_read(reader->editor, is_continuation, &text);
    } else if (!reader->is_ended && getline(&buffer, &(size_t){}, stdin) >= 0) {
        text = buffer;
        status = LINE_READ;
    }
    if (status == LINE_READ) {
        text += strncmp(text, byte_order_mark, strlen(byte_order_mark)) ? 0 : strlen(byte_order_mark);
        size_t length = strlen(text);
        while (length && isspace((unsigned char)text[length - 1]))
            length--;
        *line = pdec_format("%.*s", (int)length, text);
        reader->line_count++;
    }
    reader->is_ended = status == LINE_ENDED;
    free(buffer);
    return status;
}

static bool is_word(const char *text, size_t length, const char *word) {
    return length == strlen(word) && strncmp(text, word, length) == 0;
}

static bool joins(const char *text) {
    return dispatch_is_clause(text) || (*text && strchr("+*/^=<>,:", *text));
}

/* Whether something must follow the token. */
static bool dangles(const char *token, size_t length) {
    if (is_word(token, length, "otherwise") || is_word(token, length, "periodic"))
        return false;
    return joins(token) || *token == '-' || is_word(token, length, "−") || is_word(token, length, "not");
}

static void take_line(Draft *draft, char *line, bool is_first) {
    const char *start = line + strspn(line, " \t"), *last = start, *at = start;
    size_t length = 0;
    while (*at && *at != '#') {
        last = at;
        length = *at == '"' ? 1 + strcspn(at + 1, "\"") : pdec_max(dispatch_word(at), 1);
        length += *at == '"' && at[length];
        draft->depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        at += length + strspn(at + length, " \t");
    }
    const bool is_lone_keyword = is_first && last == start && draft->is_statement && !dispatch_find(start);
    draft->is_open =
        *last == '\\' || is_lone_keyword || (draft->has_operators && (dangles(last, length) || draft->depth > 0));
    if (*last == '\\')
        line[last - line] = ' ';
    fprintf(draft->stream, "%s%s", is_first ? "" : "\n", line);
}

/* A line that starts like an entry of its own ends the one before, so that an open bracket swallows no script. */
static bool continues(const Draft *draft, const char *line) {
    const size_t indent = strspn(line, " \t");
    const char *start = line + indent;
    if (!*start)
        return false;
    if (dispatch_find(start) || dispatch_keyword(start) != KEYWORD_COUNT)
        return draft->is_open && indent > draft->indent;
    return draft->is_open || indent > draft->indent || joins(start);
}

static bool is_comment(const char *line) {
    return line[strspn(line, " \t")] == '#';
}

/* A person is not kept waiting to see whether a finished statement goes on; a script or a paste is looked into. */
static LineStatus read_rest(EntryReader *reader, Draft *draft) {
    while (draft->is_open || (draft->is_statement && (!reader->editor || editor_has_more()))) {
        char *line = nullptr;
        const LineStatus status = read_line(reader, true, &line);
        if (status != LINE_READ)
            return status;
        if (!is_comment(line) && !continues(draft, line)) {
            reader->waiting = line;
            break;
        }
        if (!is_comment(line))
            take_line(draft, line, false);
        free(line);
    }
    return LINE_READ;
}

/* nullptr where it is given up. */
static char *gather(EntryReader *reader, char *line) {
    char *entry = nullptr;
    size_t size = 0;
    Draft draft = {.stream = open_memstream(&entry, &size), .indent = strspn(line, " \t")};
    const PromptCommand *command = dispatch_find(line + draft.indent);
    draft.is_statement =
        command ? command->argument == ARGUMENT_STATEMENT : dispatch_keyword(line + draft.indent) != KEYWORD_COUNT;
    draft.has_operators = !command || command->argument != ARGUMENT_PATH;
    reader->first_line = reader->line_count;
    take_line(&draft, line, true);
    const LineStatus status = read_rest(reader, &draft);
    fclose(draft.stream);
    if (status != LINE_CANCELLED)
        return entry;
    free(entry);
    return nullptr;
}

char *entry_read(EntryReader *reader) {
    char *entry = nullptr, *line = nullptr;
    while (!entry && read_line(reader, false, &line) != LINE_ENDED) {
        if (line && *line && !is_comment(line))
            entry = gather(reader, line);
        free(line);
    }
    return entry;
}
