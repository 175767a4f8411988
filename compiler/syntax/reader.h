/* What the lexer, the parser and the advice on their errors share while one text is read. */
#ifndef PDEC_SYNTAX_READER_H
#define PDEC_SYNTAX_READER_H

#include "syntax/tree.h"

typedef enum {
    SORT_OTHER,
    SORT_NAME,
    SORT_LITERAL,
    SORT_OPENING,
    SORT_CLOSING,
    SORT_KEYWORD,
    SORT_SUFFIX, /* `periodic` and `otherwise` */
    SORT_INVALID,
    SORT_END
} TokenSort;

typedef struct {
    TokenSort sort;
    PdecSpan span;
    bool starts_line;
} Token;

typedef struct {
    PdecArena *arena;
    const PdecText *file;
    PdecDiagnostics *diagnostics;
    size_t error_count;
    bool wants_expression;        /* until the token that says so is given */
    bool is_abandoned;            /* the rest of the text is not worth reading */
    const char *form, *next_form; /* how the current statement is written, as help; and the one just begun */
    size_t offset;
    bool at_line_start;
    Token current, previous;
    size_t *brackets; /* where those still open stand */
    size_t bracket_count, bracket_room;
    Tree tree;
    const Expr *expression;
} Reader;

/* Notes the token that the lexer is about to return. */
void reader_take(Reader *reader, TokenSort sort, PdecSpan span);

/* A word is a keyword only where a statement could start. */
bool reader_expects_keyword(const Reader *reader);

const char *reader_text(const Reader *reader, PdecSpan span);
Expr *reader_leaf(Reader *reader, ExprKind kind, PdecSpan span, const char *text);
Expr *reader_branch(Reader *reader, ExprKind kind, PdecSpan span, Exprs operands);
Exprs reader_append(Reader *reader, Exprs list, const Expr *item);

/* Fills in one of a statement's clauses, each of which may be given once. */
void reader_set_clause(Reader *reader, const Expr **clause, const Expr *value, PdecSpan word);

void reader_fail(Reader *reader, PdecSpan span, const char *message, const char *label, const char *help);

/* Reports the current token, guessing at what was meant. `expected` says in words what could have stood there. */
void reader_advise(Reader *reader, const char *expected, bool expects_operator);

#endif
