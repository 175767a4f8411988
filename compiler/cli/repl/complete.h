/* What a word at the prompt may go on as: a command, a keyword, a name, a function or a path. */
#ifndef PDEC_CLI_REPL_COMPLETE_H
#define PDEC_CLI_REPL_COMPLETE_H

#include "cli/repl/outline.h"
#include "run/flags.h"

typedef struct {
    PdecWords choices;    /* sorted */
    const char *addition; /* what all of them go on with */
} Completion;

/* `line` ends at the cursor. The result lives in the outline's arena. */
Completion complete(const Outline *outline, const char *line);

#endif
