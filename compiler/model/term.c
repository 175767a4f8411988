#include "model/term.h"

#include "base/memory.h"
#include "model/audit.h"
#include "model/axes.h"
#include "model/calculus.h"
#include "model/constant.h"
#include "model/input.h"
#include "model/integral.h"
#include "model/jump.h"
#include "model/locate.h"
#include "model/option.h"
#include "model/place.h"
#include "model/relation.h"
#include "symbolic/derive.h"
#include "symbolic/walk.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_POINTS = 100000000,
    MOST_TERMS = 1000,
    MOST_READINGS = 4096,         /* of networks by one term: two nested integrals take 1,024 for each */
    MOST_OBJECTIVE_READINGS = 256 /* the curvature of an objective grows with their square */
};

/* A term on its way. The components keep the marks of their jumps. */
typedef struct {
    const Statement *statement;
    const Expr *body;
    const char *name;
    PdecTerm term;
    Location location;
    Nodes components, refined;
} Draft;

static void read_options(Checker *checker, Draft *draft) {
    enum {
        POINTS,
        WEIGHT,
        MISSING,
        OPTION_COUNT
    };
    static const char *const names[] = {"points", "weight", "missing", nullptr};
    const Expr *options[OPTION_COUNT];
    options_sort(checker, draft->statement->options, "a term", names, options);
    long points = 0;
    if (options[POINTS])
        constant_integer(checker, options[POINTS], "`points`", 1, MOST_POINTS, &points);
    draft->term.points = (size_t)points;
    Node weight = NODE_ONE, missing = NODE_ZERO;
    if (options[WEIGHT] && constant_number(checker, options[WEIGHT], "`weight`", &weight) &&
        constant_peek(checker, weight) < 0)
        checker_fail(checker, options[WEIGHT], "to maximise something, `minimize` its negative",
                     "a weight cannot be negative");
    draft->term.weight = problem_add_scalar(checker->problem, weight);
    if (options[MISSING] && !draft->statement->from)
        checker_fail(checker, options[MISSING], "add `from \"FILE.csv\"`", "`missing` is for the cells of a table");
    else if (options[MISSING] && constant_number(checker, options[MISSING], "`missing`", &missing))
        draft->location.place.missing = problem_add_scalar(checker->problem, missing);
}

static bool is_taken(const PdecProgram *program, const char *name) {
    for (size_t i = 0; i < program->term_count; i++)
        if (strcmp(program->terms[i].name, name) == 0)
            return true;
    return false;
}

/* `base`, then `base 2` and so on. */
static const char *unique_name(Checker *checker, const char *base) {
    const size_t length = strlen(base);
    size_t number = 1;
    for (size_t i = 0; i < checker->program->term_count; i++) {
        const char *name = checker->program->terms[i].name;
        if (strncmp(name, base, length) == 0 && (!name[length] || name[length] == ' '))
            number = pdec_max(number, (name[length] ? strtoul(name + length, nullptr, 10) : 1) + 1);
    }
    return checker_keep(checker, is_taken(checker->program, base) ? TEXT("%s %zu", base, number) : base);
}

static size_t add_kernel(Checker *checker, Nodes marked, bool is_differentiated, size_t sibling) {
    Node *nodes = PDEC_MAKE(checker->arena, Node, marked.count);
    for (size_t i = 0; i < marked.count; i++)
        nodes[i] = jump_strip(checker, marked.nodes[i]);
    return problem_add_kernel(checker->problem, nodes, marked.count, is_differentiated, sibling);
}

static bool check_size(Checker *checker, const Draft *draft) {
    const bool is_objective = draft->term.kind == PDEC_MINIMIZE;
    const size_t most = is_objective ? MOST_OBJECTIVE_READINGS : MOST_READINGS;
    Walk readings = walk_leaves(checker->graph, draft->components.nodes, draft->components.count,
                                is_objective ? READS_TRAINABLE : READS_NETWORK);
    const size_t count = readings.count;
    walk_destroy(&readings);
    if (count > most)
        checker_fail(checker, draft->body, "give an integral fewer `nodes`, or write `integral(f over domain)`",
                     "this term reads %zu learnt values at each point, and the most is %zu", count, most);
    else if (checker->program->term_count == MOST_TERMS)
        checker_fail(checker, draft->body, "relate vectors, or read the values from a table",
                     "a program has at most %d terms", MOST_TERMS);
    else
        return calculus_check_streams(checker, draft->body, draft->components.nodes, draft->components.count);
    return false;
}

static void add_term(Checker *checker, const Draft *draft) {
    PdecProgram *program = checker->program;
    if (!check_size(checker, draft))
        return;
    PdecTerm term = draft->term;
    term.name = unique_name(checker, draft->name);
    term.place = place_draft(checker, draft->location.place, draft->location.draft);
    term.kernel = add_kernel(checker, draft->components, term.kind != PDEC_REFERENCE, PDEC_NONE);
    term.refined = draft->refined.count ? add_kernel(checker, draft->refined, false, term.kernel) : PDEC_NONE;
    const size_t index = PDEC_PUSH(checker->problem->arena, program->terms, program->term_count, term);
    audit_term(checker, draft->body, &program->terms[index], draft->components.nodes, draft->components.count);
}

/* A constant multiple of an integral over space is the integrand's own term. That keeps the objective a plain sum over
 * points, whose curvature is known. Returns what is left. */
static Node split_integrals(Checker *checker, const Draft *draft) {
    Graph *graph = checker->graph;
    Node rest = draft->components.nodes[0];
    PlaceDraft outer = {.where = draft->location.stated};
    axes_add(checker, &outer.axes, (const Node[]){rest, outer.where}, 2);
    if (axes_have_space(checker, &outer.axes) || draft->statement->from || draft->refined.count)
        return rest;
    Walk leaves = walk_leaves(graph, &rest, 1, READS_INTEGRAL);
    for (size_t i = 0; i < leaves.count; i++) {
        const Node factor = node_derive(graph, rest, leaves.nodes[i]);
        const SpaceIntegral *integral = integral_of(checker, leaves.nodes[i]);
        if (!node_is_constant(graph, factor) || !node_reads(graph, integral->integrand, READS_TRAINABLE))
            continue;
        const size_t place = checker->program->inputs[integral->input].place;
        Draft part = *draft;
        part.components = (Nodes){&(Node){node_multiply(graph, factor, integral->marked)}, 1};
        part.location.place.region = checker->program->places[place].region;
        part.location.draft = outer;
        part.location.draft.where = node_binary(graph, OP_AND, outer.where, checker->drafts[place].where);
        for (size_t c = 0; c < checker->program->coordinate_count; c++)
            part.location.draft.axes.has[c] |= checker->drafts[place].axes.has[c];
        add_term(checker, &part);
        rest = node_substitute(graph, rest, &leaves.nodes[i], &(Node){NODE_ZERO}, 1);
    }
    walk_destroy(&leaves);
    return rest;
}

/* An objective is integrated over its whole place, unless it has done its own integrating. */
static void add_objective(Checker *checker, Draft *draft) {
    draft->location.draft.spans_all = !draft->statement->from && !draft->refined.count &&
                                      !node_reads(checker->graph, draft->components.nodes[0], READS_INTEGRAL);
    const Node rest = split_integrals(checker, draft);
    Draft last = *draft;
    last.components = (Nodes){&rest, 1};
    if (node_reads(checker->graph, rest, READS_TRAINABLE))
        add_term(checker, &last);
}

/* Drops the parts such as 0 = 0 that vectors leave behind, from the relation and from its refined form alike. */
static void drop_identities(Relation *relation, Relation *refined) {
    size_t kept = 0;
    for (size_t i = 0; i < relation->count; i++) {
        if (relation->left[i] == relation->right[i])
            continue;
        if (refined->count) {
            refined->left[kept] = refined->left[i];
            refined->right[kept] = refined->right[i];
        }
        relation->is_inequality[kept] = relation->is_inequality[i];
        relation->left[kept] = relation->left[i];
        relation->right[kept++] = relation->right[i];
    }
    relation->count = kept;
    refined->count = refined->count ? kept : 0;
}

static Nodes components_of(Checker *checker, const Draft *draft, Relation relation) {
    const bool is_reference = draft->term.kind == PDEC_REFERENCE;
    Node *nodes = PDEC_MAKE(checker->arena, Node, 2 * relation.count);
    for (size_t i = 0; i < relation.count; i++) {
        const Node left = location_apply(checker, &draft->location, relation.left[i]);
        nodes[relation.count + i] = location_apply(checker, &draft->location, relation.right[i]);
        nodes[i] = is_reference ? left : node_subtract(checker->graph, left, nodes[relation.count + i]);
    }
    return (Nodes){nodes, is_reference ? 2 * relation.count : relation.count};
}

static bool check_trainable(Checker *checker, const Draft *draft) {
    const Nodes components = draft->components;
    size_t fixed = 0;
    while (fixed < components.count &&
           node_reads(checker->graph, jump_strip(checker, components.nodes[fixed]), READS_TRAINABLE))
        fixed++;
    if (draft->term.kind == PDEC_REFERENCE || (components.count > 0 && fixed == components.count))
        return true;
    checker_fail(checker, draft->body, "a term must read a `network` or an `unknown`; its place follows `where`",
                 "%s has nothing to train",
                 components.count > 1 ? TEXT("component %zu of this term", fixed + 1) : "this term");
    return false;
}

static Relation evaluate_under(Checker *checker, const Draft *draft, Quadrature quadrature) {
    checker->quadrature = quadrature;
    const Relation relation = relation_evaluate(checker, draft->term.kind, draft->body);
    checker->quadrature = QUADRATURE_STATED;
    return relation;
}

static void declare_relation(Checker *checker, const Statement *statement, const Expr *body, const char *name) {
    const PdecTermKind kind = (PdecTermKind)statement->keyword;
    Draft draft = {statement, body, name,
                   .term = {.kind = kind, .size = PDEC_NONE, .curvature = PDEC_NONE, .span = statement->whole->span}};
    const size_t quadratures = checker->quadrature_count;
    checker->first_origin = checker->origin_count;
    Relation relation = evaluate_under(checker, &draft, QUADRATURE_STATED), sketch = relation, refined = {};
    if (relation.count && checker->quadrature_count > quadratures) {
        refined = evaluate_under(checker, &draft, QUADRATURE_DOUBLED);
        sketch = evaluate_under(checker, &draft, QUADRATURE_SKETCHED);
    }
    const bool is_located = term_locate(checker, statement, sketch, &draft.location);
    read_options(checker, &draft);
    if (!is_located)
        return;
    if (kind == PDEC_BOUNDARY_TERM && !statement->from)
        checker->covered = node_binary(checker->graph, OP_OR, checker->covered, draft.location.covers);
    if (kind != PDEC_REFERENCE)
        drop_identities(&relation, &refined);
    draft.term.component_count = relation.count;
    draft.term.is_inequality = relation.is_inequality;
    draft.components = components_of(checker, &draft, relation);
    draft.refined = components_of(checker, &draft, refined);
    if (!inputs_check(checker, body, draft.components.nodes, draft.components.count, kind == PDEC_BOUNDARY_TERM,
                      statement->from) ||
        !check_trainable(checker, &draft))
        return;
    if (kind == PDEC_MINIMIZE)
        add_objective(checker, &draft);
    else
        add_term(checker, &draft);
}

/* `u` in `data u from` is short for `u = "u"`. */
static const Expr *equal_to_column(Checker *checker, const Expr *name) {
    Expr *parts = PDEC_MAKE(checker->arena, Expr, 2);
    const Expr *sides[] = {name, &parts[0]};
    parts[0] = parts[1] = *name;
    parts[0].kind = EXPR_STRING;
    parts[1].kind = EXPR_EQUAL;
    parts[1].operands = (Exprs){pdec_arena_copy(checker->arena, sides, 1, sizeof sides), 2};
    return &parts[1];
}

static const char *name_of(Checker *checker, const Statement *statement, const Expr *body) {
    const char *base = statement->label ? statement->label->text : statement->whole->text;
    if (!expr_is_comparison(body))
        return base;
    const char *left = checker_source(checker, expr_operand(body, 0));
    if ((PdecTermKind)statement->keyword == PDEC_REFERENCE && !statement->label)
        return left;
    return statement->body.count > 1 ? TEXT("%s %s", base, left) : base;
}

void term_declare(Checker *checker, const Statement *statement) {
    if (statement->label && is_taken(checker->program, statement->label->text))
        checker_fail(checker, statement->label, "choose another label", "a term is already named `%s`",
                     statement->label->text);
    for (size_t i = 0; i < statement->body.count && !checker->is_exhausted; i++) {
        const Expr *body = statement->body.items[i];
        if (statement->from && body->kind == EXPR_NAME && (PdecTermKind)statement->keyword != PDEC_MINIMIZE)
            body = equal_to_column(checker, body);
        declare_relation(checker, statement, body, name_of(checker, statement, body));
    }
}
