/* Names. The scope is a chain that only grows at its head, so a function keeps the scope that it was declared in. */
#ifndef PDEC_MODEL_SCOPE_H
#define PDEC_MODEL_SCOPE_H

#include "model/checker.h"

typedef enum {
    SYMBOL_CONSTANT,
    SYMBOL_COORDINATE,
    SYMBOL_UNKNOWN,
    SYMBOL_NETWORK,
    SYMBOL_FIELD,
    SYMBOL_LET,
    SYMBOL_FUNCTION, /* a `let` with a parameter that is no coordinate: each call evaluates its body */
    SYMBOL_LOCAL
} SymbolKind;

/* A name, and through `outer` all the names that were declared before it. */
struct Symbol {
    SymbolKind kind;
    const char *name;
    const Expr *declaration;
    Value value;             /* on its own coordinates */
    const size_t *signature; /* each parameter's coordinate, or PDEC_NONE */
    const bool *is_variable; /* for each parameter: whether the body differentiates by it */
    size_t arity;
    const Binding *binding; /* of a network, a field or a `let` */
    bool has_quadrature;    /* so that its value depends on the Quadrature in force */
    bool is_output;         /* a `let` that `output` declared */
    const Symbol *outer;
};

const Symbol *scope_find(Checker *checker, const char *name);
void scope_declare(Checker *checker, const Expr *name, Symbol symbol);
void scope_bind(Checker *checker, const char *name, Value value);

/* The coordinate of that name, or PDEC_NONE. */
size_t scope_coordinate(Checker *checker, const char *name);

/* A name such as `u_xt`. */
typedef struct {
    const Symbol *base; /* nullptr where the name is none */
    size_t *coordinates;
    size_t order;
    bool is_ambiguous;
} Shorthand;

Shorthand scope_shorthand(Checker *checker, const char *name);
bool symbol_takes(const Symbol *symbol, size_t coordinate);

/* Reports a repeated name, or more of them than there can be coordinates. */
bool names_are_distinct(Checker *checker, Exprs names);

/* "`x`, `y` and `t`" */
const char *scope_list_signature(Checker *checker, const Symbol *symbol);

#endif
