/* Lines from a terminal, through libedit: editing, history and completion. */
#ifndef PDEC_CLI_REPL_EDITOR_H
#define PDEC_CLI_REPL_EDITOR_H

#include "cli/repl/prompt.h"

typedef struct Editor Editor;

/* The prompt is asked for the names that complete a word. */
Editor *editor_create(const Prompt *prompt);
void editor_destroy(Editor *editor);

typedef enum {
    LINE_READ,
    LINE_CANCELLED, /* by Ctrl-C */
    LINE_ENDED      /* the input is at its end */
} LineStatus;

/* `line` lasts until the next call. */
LineStatus editor_read(Editor *editor, bool is_continuation, const char **line);

/* The next line starts with this text. */
void editor_offer(Editor *editor, const char *text);

/* Whether more has been typed already, as in a paste. */
bool editor_has_more(void);

#endif
