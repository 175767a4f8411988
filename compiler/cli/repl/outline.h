/* A program's text, seen as the parts that can be replaced one by one. */
#ifndef PDEC_CLI_REPL_OUTLINE_H
#define PDEC_CLI_REPL_OUTLINE_H

#include "syntax/tree.h"

/* One binding of a declaration, one item of `output`, or else a whole statement. */
typedef struct {
    const Statement *statement;
    size_t index, count;    /* among its statement's parts */
    PdecSpan span;          /* without the keyword */
    Exprs names;            /* that it declares */
    const Binding *binding; /* may be nullptr */
} Part;

typedef struct {
    PdecArena *arena; /* holds this, and all that is made from it */
    const char *text;
    Part *parts;
    size_t count;
    bool is_valid; /* else the text has a syntax error, and no parts */
} Outline;

/* Reports syntax errors. */
Outline outline_parse(PdecArena *arena, PdecText file, PdecDiagnostics *diagnostics);

/* For a text that has been parsed before. */
Outline outline_read(PdecArena *arena, const char *text);

/* The part that declares the name, or nullptr. */
const Part *outline_find(const Outline *outline, const char *name);

/* The line of a byte, from 1. */
size_t outline_line(const Outline *outline, size_t offset);

const char *outline_slice(const Outline *outline, PdecSpan span);

/* The text of a span without comments or spaces, so that layout makes no difference. */
const char *outline_essence(const Outline *outline, PdecSpan span);

/* A part as a statement of its own, on one line. */
const char *outline_statement(const Outline *outline, const Part *part);

/* Calls `visit` on every node of the part's expressions. */
typedef void ExprVisitor(void *context, const Expr *expr);
void part_visit(const Part *part, ExprVisitor *visit, void *context);

#endif
