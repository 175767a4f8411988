#include "base/diagnostic.h"

#include "base/memory.h"
#include "base/utf8.h"

#include <stdarg.h>
#include <string.h>

enum {
    CONTEXT_BYTES = 100 /* of a long line, shown on each side of the span's start */
};

/* Control characters become spaces, so that the carets line up and a file cannot steer the terminal. */
static void print_visible(FILE *stream, const char *from, const char *to) {
    for (; from < to; from++)
        fputc((unsigned char)*from < ' ' || *from == 0x7f ? ' ' : *from, stream);
}

static void print_excerpt(FILE *stream, const PdecMessage *message, const char *line, int margin) {
    const char *start = message->file.text + message->span.start;
    const char *from = start - pdec_min((size_t)(start - line), CONTEXT_BYTES);
    const char *to = start + pdec_min(strcspn(start, "\r\n"), CONTEXT_BYTES);
    while (from < start && pdec_continues_character(*from))
        from++;
    while (pdec_continues_character(*to))
        to++;
    print_visible(stream, from, to);
    fprintf(stream, "\n%*s | %*s", margin, "", (int)pdec_count_characters(from, start), "");
    const size_t length = pdec_max(message->span.end, message->span.start) - message->span.start;
    for (size_t i = pdec_max(pdec_count_characters(start, start + pdec_min(length, (size_t)(to - start))), 1); i > 0;
         i--)
        fputc('^', stream);
    fprintf(stream, "%s%s\n", message->label ? " " : "", message->label ? message->label : "");
}

/* Returns the width of the margin. */
static int print_location(FILE *stream, const PdecMessage *message) {
    const char *line = message->file.text, *start = line + message->span.start;
    size_t number = 1;
    for (const char *at = line; at < start; at++)
        if (*at == '\n' || (*at == '\r' && at[1] != '\n')) {
            number++;
            line = at + 1;
        }
    const int margin = snprintf(nullptr, 0, "%zu", number);
    fprintf(stream, "%*s--> %s:%zu:%zu\n%*s |\n%zu | ", margin, "", message->file.path, number,
            pdec_count_characters(line, start) + 1, margin, "", number);
    print_excerpt(stream, message, line, margin);
    return margin;
}

void pdec_report(PdecDiagnostics *diagnostics, PdecMessage message, const char *format, ...) {
    FILE *stream = diagnostics->stream;
    *(message.is_warning ? &diagnostics->warning_count : &diagnostics->error_count) += 1;
    if (!stream)
        return;
    if (diagnostics->error_count + diagnostics->warning_count > 1)
        fputc('\n', stream);
    fputs(message.is_warning ? "warning: " : "error: ", stream);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stream, format, arguments);
    va_end(arguments);
    fputc('\n', stream);
    int margin = 1;
    if (message.file.text)
        margin = print_location(stream, &message);
    else if (message.file.path)
        fprintf(stream, " --> %s\n", message.file.path);
    if (message.help)
        fprintf(stream, "%*s = help: %s\n", margin, "", message.help);
}
