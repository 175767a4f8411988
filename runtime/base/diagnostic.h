/* Located messages, for programs and tables alike, and their one renderer. */
#ifndef PDEC_BASE_DIAGNOSTIC_H
#define PDEC_BASE_DIAGNOSTIC_H

#include "pdec/program.h"

#include <stdio.h>

/* A file's name and its text, which ends in a zero byte. Either may be nullptr where a message has no such place. */
typedef struct {
    const char *path, *text;
} PdecText;

typedef struct {
    FILE *stream; /* nullptr: messages are only counted */
    size_t error_count, warning_count;
} PdecDiagnostics;

typedef struct {
    bool is_warning;
    PdecText file;
    PdecSpan span;
    const char *label; /* stands beside the carets; may be nullptr */
    const char *help;  /* the way out; may be nullptr */
} PdecMessage;

/* Counts a message and prints it at once. */
[[gnu::format(printf, 3, 4)]]
void pdec_report(PdecDiagnostics *diagnostics, PdecMessage message, const char *format, ...);

static inline PdecText pdec_program_text(const PdecProgram *program) {
    return (PdecText){program->path, program->text};
}

#endif
