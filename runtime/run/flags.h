/* Options, each declared once with its range and help. The same declaration parses a command line, checks a `train`
 * statement and prints `--help`. */
#ifndef PDEC_RUN_FLAGS_H
#define PDEC_RUN_FLAGS_H

#include "base/arena.h"

#include <stdio.h>

typedef enum {
    PDEC_PROCEED = -1, /* not an exit status: the command line is in order */
    PDEC_EXIT_SUCCESS = 0,
    PDEC_EXIT_ERROR = 1, /* in a program, a data file or the file system */
    PDEC_EXIT_USAGE = 2,
    PDEC_EXIT_UNSOLVED = 3,
    PDEC_EXIT_INTERRUPTED = 130
} PdecExit;

typedef struct {
    const char **items;
    size_t count;
} PdecWords;

/* Each kind names the type of the field that it sets. */
typedef enum {
    PDEC_FLAG_SWITCH, /* bool */
    PDEC_FLAG_TEXT,   /* const char * */
    PDEC_FLAG_TEXTS,  /* PdecWords: it may be repeated */
    PDEC_FLAG_COUNT,  /* size_t, from `least` to `most` */
    PDEC_FLAG_NUMBER, /* double, above `least` and at most `most` */
    PDEC_FLAG_CHOICE  /* an enum, whose members are listed in order in `value` as a|b|c */
} PdecFlagKind;

typedef struct {
    const char *name;
    PdecFlagKind kind;
    size_t offset;     /* of its field */
    const char *value; /* what stands for the value in help */
    const char *help;
    double least, most;
    bool takes_least; /* a number may equal `least` */
    char letter;      /* of a short form; else 0 */
} PdecFlag;

typedef struct {
    const char *title; /* in help; nullptr continues the group before */
    const PdecFlag *flags;
    size_t count;
    void *fields; /* the struct that the offsets refer to, holding the defaults */
    bool *given;  /* for each flag; may be nullptr */
} PdecFlagGroup;

typedef struct {
    const char *command;  /* "pdec eval" */
    const char *operands; /* "RUN [EXPR ...]" */
    const char *about;
    size_t least_operands, most_operands;
    const PdecFlagGroup *groups;
    size_t group_count;
} PdecCommandLine;

/* Parses argv[1] onwards. A word that starts with a single `-` and is no short form is an operand, as in `-u_x`.
 * Answers `--help` and `--version`, reports mistakes, and then returns the exit status; else PDEC_PROCEED. */
PdecExit pdec_flags_parse(const PdecCommandLine *line, int argc, char **argv, PdecArena *arena, PdecWords *operands);

/* Reports a mistake on the command line, and returns PDEC_EXIT_USAGE. `help` may be nullptr. */
[[gnu::format(printf, 2, 3)]]
PdecExit pdec_usage_error(const char *help, const char *format, ...);

/* Sets the flag's field. Where the text does not fit, returns what was expected, as "a number above 0"; else nullptr.
 */
const char *pdec_flag_set(const PdecFlag *flag, const char *text, void *fields, PdecArena *arena);

/* The name of a choice's member. */
const char *pdec_flag_choice(const PdecFlag *flag, size_t member, PdecArena *arena);

#endif
