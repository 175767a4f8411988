/* The state of one check, shared by the files that give a program its meaning. The tree is evaluated straight into
 * values whose components are nodes of the graph. A mistake gives poison, which spreads in silence, so that it is
 * reported once. */
#ifndef PDEC_MODEL_CHECKER_H
#define PDEC_MODEL_CHECKER_H

#include "model/check.h"
#include "syntax/tree.h"

enum {
    CHECK_MAX_WORK = 4000000, /* steps of expanding `let`, `sum`, `integral` and derivatives */
    CHECK_MAX_DEPTH = 2000,   /* of evaluation, through all calls */
    CHECK_MAX_COMPONENTS = 10000,
    CHECK_MAX_ORDER = 10
};

typedef enum {
    VALUE_POISON,
    VALUE_NUMBERS,
    VALUE_CONDITION
} ValueKind;

typedef struct {
    ValueKind kind;
    size_t rank;             /* 0 for a number, 1 for a vector, 2 for a matrix */
    size_t rows, columns;    /* 1 where the rank leaves them out */
    const Node *nodes;       /* by rows */
    bool is_zero;            /* the literal, which fits any shape */
    const Node *gradient_of; /* the vector, where this is `grad` of one */
} Value;

#define POISON ((Value){})

typedef struct Symbol Symbol;               /* in scope.h */
typedef struct SpaceIntegral SpaceIntegral; /* in integral.h */

/* How `integral(f, s, a, b)` is evaluated. */
typedef enum {
    QUADRATURE_STATED,
    QUADRATURE_DOUBLED,
    QUADRATURE_SKETCHED /* one symbolic node, to see what the integrand reads */
} Quadrature;

/* A set of coordinates. */
typedef struct {
    bool has[PDEC_MAX_COORDINATES];
} Axes;

/* What is known of a place until all coordinates and the domain are. */
typedef struct {
    Node where;
    Axes axes;
    bool spans_all;
    bool spans_no_more; /* than its axes, even where the domain reads others */
} PlaceDraft;

typedef struct {
    Node node;
    const Expr *expr;
} Origin;

typedef struct {
    const CheckRequest *request;
    PdecDiagnostics *diagnostics;
    PdecArena *arena; /* lasts as long as the check */
    Problem *problem;
    PdecProgram *program;
    Graph *graph;
    const Tree *tree;
    const Symbol *scope;

    const Expr **reported, **warned; /* where errors and warnings stand, so that a body called twice gives one */
    size_t error_count, warning_count;
    size_t work, depth;
    bool is_exhausted; /* a limit was passed: nothing more is evaluated or reported */

    Node *definitions; /* of the constants' components */
    double *values;    /* likewise */
    size_t definition_count, value_count;
    size_t variable_count;
    size_t weight_count; /* of the stated layers */
    Quadrature quadrature;
    size_t quadrature_count;  /* how many were met */
    const Expr *space_reader; /* the first expression that acted on all space coordinates */
    bool doubts_polar;

    Node covered;       /* by the `boundary` terms so far */
    PlaceDraft *drafts; /* beside the program's places */
    SpaceIntegral *integrals;
    Origin *origins;     /* of calls and of operations that can fail, for the audits' messages */
    size_t first_origin; /* of the current term */
    size_t draft_count, integral_count, origin_count;
} Checker;

/* printf for a message. It needs a `checker` in scope. */
#define TEXT(...) pdec_arena_format(checker->arena, __VA_ARGS__)

/* What stands before an item of a list in a sentence. */
static inline const char *list_separator(size_t index, size_t count, const char *last) {
    if (index == 0)
        return "";
    return index + 1 < count ? ", " : last;
}

/* Each failure gives poison. `help` and `label` may be nullptr. */
[[gnu::format(printf, 4, 5)]]
Value checker_fail(Checker *checker, const Expr *at, const char *help, const char *format, ...);
Value checker_fail_labelled(Checker *checker, const Expr *at, const char *label, const char *help, const char *message);
void checker_warn(Checker *checker, const Expr *at, const char *help, const char *message);

/* Counts work against the limit, and says whether to go on. */
bool checker_spend(Checker *checker, const Expr *at, size_t steps);

/* For the program, which outlives the check. A text from the command line has no span in it. */
const char *checker_keep(Checker *checker, const char *text);
PdecSpan checker_span(const Checker *checker, const Expr *expr);
const char *checker_source(Checker *checker, const Expr *expr);

Node checker_variable(Checker *checker);
void checker_note_origin(Checker *checker, Node node, const Expr *expr);

size_t checker_add_file(Checker *checker, const Expr *path);

/* An expression from the command line; nullptr after a mistake. */
const Expr *checker_parse(Checker *checker, const char *origin, const char *text);

#endif
