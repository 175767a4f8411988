/* A program as it was written. Nothing here knows what a name means. */
#ifndef PDEC_SYNTAX_TREE_H
#define PDEC_SYNTAX_TREE_H

#include "base/arena.h"
#include "base/diagnostic.h"

typedef enum {
    EXPR_NUMBER,
    EXPR_STRING,
    EXPR_NAME,
    EXPR_LIST,
    EXPR_CALL,  /* of the function `text` */
    EXPR_INDEX, /* what is indexed, then the index */
    EXPR_OVER,  /* the integrand, the region's name, and perhaps a condition */
    EXPR_NEGATE,
    EXPR_ADD,
    EXPR_SUBTRACT,
    EXPR_MULTIPLY,
    EXPR_DIVIDE,
    EXPR_POWER,
    EXPR_NOT,
    EXPR_AND,
    EXPR_OR,
    /* Comparisons, from here on. A chain nests to the left. */
    EXPR_EQUAL,
    EXPR_LESS,
    EXPR_AT_MOST,
    EXPR_GREATER,
    EXPR_AT_LEAST
} ExprKind;

typedef struct Expr Expr;

typedef struct {
    const Expr **items;
    size_t count;
} Exprs;

struct Expr {
    ExprKind kind;
    const PdecText *file; /* the program, or a text from the command line */
    PdecSpan span;
    const char *text;
    double number;
    Exprs operands;
    size_t depth;
    bool is_grouped; /* it stands in parentheses */
};

/* The keywords of terms come first, and equal their PdecTermKind. */
typedef enum {
    KEYWORD_CONST = PDEC_REFERENCE + 1,
    KEYWORD_SPACE,
    KEYWORD_TIME,
    KEYWORD_PARAMETER,
    KEYWORD_DOMAIN,
    KEYWORD_NETWORK,
    KEYWORD_UNKNOWN,
    KEYWORD_FIELD,
    KEYWORD_LET,
    KEYWORD_OUTPUT,
    KEYWORD_TRAIN,
    KEYWORD_COUNT
} Keyword;

/* One of a declaration's comma-separated parts. What was not written is nullptr or empty. */
typedef struct {
    Exprs names; /* one, except for the outputs of a network */
    Exprs parameters;
    const Expr *value, *range;
    bool is_periodic;
    PdecSpan span;
} Binding;

typedef struct {
    Keyword keyword;
    const Expr *whole; /* the keyword as a name, spanning the statement */
    Binding *bindings;
    size_t binding_count;
    Exprs body; /* of a term, `domain`, `output` or `train` */
    const Expr *label, *where, *otherwise, *from;
    Exprs options;
} Statement;

typedef struct {
    Statement *statements;
    size_t count;
} Tree;

const char *keyword_name(Keyword keyword);

/* The keyword that is spelt so, or KEYWORD_COUNT. */
Keyword keyword_find(const char *word);

static inline bool keyword_is_term(Keyword keyword) {
    return keyword < KEYWORD_CONST;
}

static inline const Expr *expr_operand(const Expr *expr, size_t index) {
    return expr->operands.items[index];
}

static inline bool expr_is_comparison(const Expr *expr) {
    return expr->kind >= EXPR_EQUAL;
}

/* Whether it reads `name = value`, as an option or a named output does. */
static inline bool expr_is_naming(const Expr *expr) {
    return expr->kind == EXPR_EQUAL && !expr->is_grouped && expr_operand(expr, 0)->kind == EXPR_NAME;
}

/* A part of a text as it was written, on one line and without comments. */
const char *text_on_one_line(PdecArena *arena, const char *text, PdecSpan span);

static inline const char *expr_source(PdecArena *arena, const Expr *expr) {
    return text_on_one_line(arena, expr->file->text, expr->span);
}

/* One line a statement, with each expression in prefix form. */
void tree_print(FILE *stream, const Tree *tree);

#endif
