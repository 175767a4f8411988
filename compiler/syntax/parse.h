/* Text to tree. Results live in the arena and point into the text, which must outlive them. */
#ifndef PDEC_SYNTAX_PARSE_H
#define PDEC_SYNTAX_PARSE_H

#include "syntax/tree.h"

enum {
    SYNTAX_MAX_BYTES = 1 << 22,
    SYNTAX_MAX_DEPTH = 1000, /* of an expression; each further term of a sum is one level */
    SYNTAX_MAX_ERRORS = 20   /* after which the rest of a text is not read */
};

/* Each reports every mistake, and returns nullptr if there was one. */
const Tree *syntax_parse(PdecArena *arena, PdecText file, PdecDiagnostics *diagnostics);
const Expr *syntax_parse_expression(PdecArena *arena, PdecText file, PdecDiagnostics *diagnostics);

/* For a file past SYNTAX_MAX_BYTES. */
void syntax_report_length(const char *path, PdecDiagnostics *diagnostics);

#endif
