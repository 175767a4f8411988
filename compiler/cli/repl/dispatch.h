/* What an entry at the prompt is: a command, statements or an expression. */
#ifndef PDEC_CLI_REPL_DISPATCH_H
#define PDEC_CLI_REPL_DISPATCH_H

#include "cli/repl/prompt.h"

typedef enum {
    ARGUMENT_NONE,
    ARGUMENT_TEXT,
    ARGUMENT_PATH,
    ARGUMENT_STATEMENT /* it ends in statements */
} ArgumentKind;

typedef struct {
    const char *name;
    Action *action;
    ArgumentKind argument;
    const char *usage; /* of the argument; in brackets where it may be left out */
    const char *help;  /* nullptr for another name of the command before it */
    const char *words; /* that may follow, between spaces, for completion */
} PromptCommand;

/* Counts from 0 through all commands, and then gives nullptr. */
const PromptCommand *dispatch_command(size_t index);

/* What the text's first word names: nullptr, and KEYWORD_COUNT, where it is no such word. */
const PromptCommand *dispatch_find(const char *text);
Keyword dispatch_keyword(const char *text);

/* Whether it starts with a word such as `where`, which goes on from something. */
bool dispatch_is_clause(const char *text);

/* The length of the name that the text starts with. */
size_t dispatch_word(const char *text);

/* Carries out an entry, and says whether all went well. */
bool dispatch(Prompt *prompt, const char *entry);

#endif
