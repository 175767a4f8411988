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

#define POISON ((Value){0})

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
typedef struct Symbol {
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
    const struct Symbol *outer;
} Symbol;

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
    size_t input;
    Node integrand, marked; /* without and with the marks of its jumps */
} SpaceIntegral;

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

    const Expr **reported; /* where errors stand, so that a body called twice gives one */
    size_t error_count;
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

/* ---- checker.c: messages and limits. `help` and `label` may be NULL. ---- */

Value checker_fail(Checker *checker, const Expr *at, const char *help, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
Value checker_fail_labelled(Checker *checker, const Expr *at, const char *label, const char *help, const char *message);
void checker_warn(Checker *checker, const Expr *at, const char *help, const char *message);

/* Counts work against the limit, and says whether to go on. */
bool checker_spend(Checker *checker, const Expr *at, size_t steps);

/* For the program, which outlives the check. A text from the command line has no span in it. */
const char *checker_keep(Checker *checker, const char *text);
PdecSpan checker_span(const Checker *checker, const Expr *expr);
const char *checker_source(Checker *checker, const Expr *expr);

/* The leaf of a normal's component or of a column. */
Node checker_input(Checker *checker, PdecInput input);
Node checker_variable(Checker *checker);
void checker_note_origin(Checker *checker, Node node, const Expr *expr);

/* Sorts `name = value` items by the NULL-terminated `names`; a value that is not given is NULL. */
bool checker_options(Checker *checker, Exprs given, const char *owner, const char *const *names, const Expr **values);

/* Which of the NULL-terminated words `expr` is; else reports and gives PDEC_NONE. */
size_t checker_choice(Checker *checker, const Expr *expr, const char *what, const char *const *words);

size_t checker_add_file(Checker *checker, const Expr *path);

/* An expression from the command line; NULL after a mistake. */
const Expr *checker_parse(Checker *checker, const char *origin, const char *text);

/* ---- value.c ---- */

static inline size_t value_size(Value value) {
    return value.rows * value.columns;
}

Value value_number(Checker *checker, Node node);
Value value_condition(Checker *checker, Node node);

/* Numbers of that shape, whose components the caller fills in through `nodes`. */
Value value_create(Checker *checker, size_t rank, size_t rows, size_t columns, Node **nodes);
Value value_like(Checker *checker, Value shape, Node **nodes);

/* The operator on each component. */
Value value_apply(Checker *checker, Op op, Value operand);

/* "a number", "a vector of 3", ... */
const char *value_describe(Checker *checker, Value value);
bool value_reads(const Checker *checker, Value value, unsigned reads);

/* Makes two shapes equal by spreading a literal 0, or reports that they differ. */
bool value_match(Checker *checker, const Expr *at, const char *action, Value *a, Value *b);

/* Replaces coordinates or variables, all at once. */
Value value_substitute(Checker *checker, const Expr *at, Value value, const Node *from, const Node *to, size_t count);

/* ---- constant.c ---- */

static inline bool node_is_constant(const Graph *graph, Node node) {
    return !node_reads(graph, node, ~(unsigned)(READS_CONSTANT | READS_IF));
}

void constant_declare(Checker *checker, const Binding *binding);
void unknown_declare(Checker *checker, const Binding *binding);
void settings_check_names(Checker *checker);

/* The value that an expression of constants has now. `fix` also marks them as fixing a shape. */
double constant_peek(const Checker *checker, Node node);
double constant_fix(Checker *checker, Node node);

/* Each reports and gives poison or false where `expr` is not what it asks for. `what` names it in the message. */
Value constant_evaluate(Checker *checker, const Expr *expr, const char *what);
bool constant_number(Checker *checker, const Expr *expr, const char *what, Node *node);
bool constant_integer(Checker *checker, const Expr *expr, const char *what, long least, long most, long *integer);

/* The scalars of `[low, high]`. */
bool constant_range(Checker *checker, const Expr *range, size_t *low, size_t *high);

/* ---- scope.c ---- */

const Symbol *scope_find(Checker *checker, const char *name);
void scope_declare(Checker *checker, const Expr *name, Symbol symbol);
void scope_bind(Checker *checker, const char *name, Value value);

/* The coordinate of that name, or PDEC_NONE. */
size_t scope_coordinate(Checker *checker, const char *name);

/* A name such as `u_xt`. */
typedef struct {
    const Symbol *base; /* NULL where the name is none */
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

/* ---- unknown_name.c ---- */

Value name_report_unknown(Checker *checker, const Expr *expr);

/* ---- expression.c ---- */

Value evaluate(Checker *checker, const Expr *expr);
Value evaluate_numbers(Checker *checker, const Expr *expr);
Value evaluate_scalar(Checker *checker, const Expr *expr);
Value evaluate_condition(Checker *checker, const Expr *expr);

/* Whether the comparison continues a chain; reports one that holds `=`. */
bool expr_is_chained(const Expr *comparison);
bool chain_check(Checker *checker, const Expr *comparison);

/* ---- call.c ---- */

/* A name, or a call of one. */
Value call_evaluate(Checker *checker, const Expr *expr);
Value call_symbol(Checker *checker, const Expr *at, const Symbol *symbol, const Value *arguments);
void let_declare(Checker *checker, const Binding *binding, bool is_output);

/* ---- builtin.c, and the files of the functions in its table ---- */

typedef Value Builtin(Checker *checker, const Expr *call);

bool builtin_exists(const char *name);
Value builtin_evaluate(Checker *checker, const Expr *expr);

/* Reports a call with the wrong number of arguments. */
Value builtin_report_form(Checker *checker, const Expr *expr);

Builtin algebra_dot, algebra_inner, algebra_cross, algebra_norm, algebra_transpose, algebra_trace, algebra_det,
    algebra_identity, algebra_zeros;
Builtin calculus_diff, calculus_grad, calculus_div, calculus_curl, calculus_laplacian, calculus_dn, calculus_normal;
Builtin series_sum, integral_evaluate, external_polygon, external_kle;

/* Sums over the last index of `a` and the first of `b`. */
Value algebra_contract(Checker *checker, const Expr *at, Value a, Value b);

Value calculus_derive(Checker *checker, const Expr *at, Value value, Node by);

/* Reports a kernel's derivatives where too many lower ones, each of them a stream, would be carried for them. */
bool calculus_check_streams(Checker *checker, const Expr *at, const Node *nodes, size_t count);

void field_declare(Checker *checker, const Statement *statement);

/* 1 where the arguments of a network's call lie outside the domain, and else 0. */
Node external_outside(Checker *checker, const NodeInfo *call);

/* The integral over space that a leaf stands for. */
const SpaceIntegral *integral_of(const Checker *checker, Node leaf);

/* The integral of something else over the same part of space. */
Node integral_beside(Checker *checker, Node leaf, Node integrand);

/* ---- jump.c ---- */

/* The delta functions in the derivative of `node`, as marks that later expressions carry along. */
Node jump_marks(Checker *checker, const Expr *at, Node node, Node by);
bool jump_is_mark(const NodeInfo *info);
Node jump_strip(Checker *checker, Node node);
Value jump_strip_all(Checker *checker, Value value);

/* ---- coordinate.c ---- */

void coordinate_declare(Checker *checker, PdecRole role, const Binding *binding);
void domain_declare(Checker *checker, const Statement *statement);
size_t coordinate_of_time(const Checker *checker);

typedef struct {
    size_t axes[PDEC_MAX_COORDINATES];
    size_t count;
} SpaceAxes;

/* Reports where there are none. */
SpaceAxes coordinates_of_space(Checker *checker, const Expr *at);

/* The coordinates that a network or field takes; NULL after a mistake. */
const size_t *coordinates_named(Checker *checker, Exprs names);

/* Adds the coordinates that the nodes depend on, also through integrals over space. */
void axes_add(const Checker *checker, Axes *axes, const Node *nodes, size_t count);
bool axes_have_any(const Axes *axes);
bool axes_have_space(const Checker *checker, const Axes *axes);

/* A condition on the point alone. It may read the columns of a table where `has_table`. */
Value place_condition(Checker *checker, const Expr *expr, bool has_table);
PdecPlace place_without_table(PdecRegion region, PdecSpan span);
size_t place_draft(Checker *checker, PdecPlace place, PlaceDraft draft);
void places_close(Checker *checker);

/* ---- network.c ---- */

void network_declare(Checker *checker, const Binding *binding);

/* Lists the round holes of the domain, and gives features for them to the networks of free shape. */
void holes_find(Checker *checker);

/* The coordinate that an argument of a network's call stands for. */
size_t call_coordinate(const Checker *checker, const NodeInfo *call, size_t argument);

/* ---- stray.c ---- */

/* How far an argument of a network's call lies outside its range, over the range. NODE_ZERO where it never can. */
Node stray_share(Checker *checker, const NodeInfo *call, size_t argument);

/* Gives each output its `strays`, once the domain and every `let` are known. */
void strays_find(Checker *checker);

/* ---- relation.c ---- */

/* A term's scalar parts. The residual is `left - right`. */
typedef struct {
    Node *left, *right;
    bool *is_inequality;
    size_t count;
} Relation;

/* Its count is 0 after a mistake. */
Relation relation_evaluate(Checker *checker, PdecTermKind kind, const Expr *body);

/* ---- locate.c ---- */

/* Where a term holds. A column that stands for a coordinate is replaced by it: from[i] by to[i]. */
typedef struct {
    PdecPlace place;
    PlaceDraft draft;
    Node stated; /* its condition, apart from pinned calls */
    Node covers; /* the part of the boundary that it speaks for */
    Node from[2 * PDEC_MAX_COORDINATES], to[2 * PDEC_MAX_COORDINATES];
    size_t replacement_count;
} Location;

/* `sketch` is the relation under QUADRATURE_SKETCHED, where the nodes of an integral pin nothing. */
bool term_locate(Checker *checker, const Statement *statement, Relation sketch, Location *location);
Node location_apply(Checker *checker, const Location *location, Node node);
bool checker_has_boundary(const Checker *checker);

/* ---- term.c, output.c, audit.c, completeness.c ---- */

void term_declare(Checker *checker, const Statement *statement);

/* Reports a normal or a column in a place that has none. */
bool term_check_inputs(Checker *checker, const Expr *at, const Node *nodes, size_t count, bool has_normal,
                       bool has_table);

void output_declare(Checker *checker, const Statement *statement);
void outputs_close(Checker *checker);

/* `marked` are the term's components with the marks of their jumps. */
void audit_term(Checker *checker, const Expr *at, const PdecTerm *term, const Node *marked, size_t count);

void audit_output(Checker *checker, const Expr *at, const PdecOutput *output);

void completeness_check(Checker *checker);

#endif
