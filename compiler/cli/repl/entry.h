/* Lines, from a terminal or a script, gathered into entries. */
#ifndef PDEC_CLI_REPL_ENTRY_H
#define PDEC_CLI_REPL_ENTRY_H

#include "cli/repl/editor.h"

/* Start with the editor alone, or with none for a script on standard input. */
typedef struct {
    Editor *editor;
    char *waiting; /* a line that was read to see whether it goes on from the last, and does not */
    size_t line_count;
    size_t first_line; /* of the last entry */
    bool is_ended;
} EntryReader;

/* The next entry, in a new string; nullptr at the end of the input. */
char *entry_read(EntryReader *reader);

#endif
