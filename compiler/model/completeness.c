#include "model/completeness.h"

#include "model/axes.h"
#include "model/coordinate.h"
#include "model/integral.h"
#include "model/place.h"
#include "model/scope.h"
#include "model/value.h"
#include "symbolic/walk.h"

typedef struct {
    bool is_read;
    bool is_pinned_otherwise; /* some term may stand in for initial conditions */
    bool is_wrapped;          /* its conditions may be built in */
    size_t order, conditions; /* in time */
    size_t equation;          /* the term with that order */
} Usage;

/* A `boundary` term does not, even at the first time: it says nothing of the inside. */
static bool may_replace_initial(const Checker *checker, const PdecTerm *term) {
    if (checker->program->places[term->place].file != PDEC_NONE)
        return term->kind != PDEC_INITIAL && term->kind != PDEC_FINAL;
    if (term->kind == PDEC_INITIAL || term->kind == PDEC_FINAL || term->kind == PDEC_BOUNDARY_TERM)
        return false;
    Axes axes = {};
    axes_add(checker, &axes, &checker->drafts[term->place].where, 1);
    const size_t time = coordinate_of_time(checker);
    return term->kind == PDEC_DATA || term->kind == PDEC_MINIMIZE || !term->is_local ||
           (time != PDEC_NONE && axes.has[time]);
}

static void count_component(const Checker *checker, size_t t, Node component, Usage *usages) {
    const PdecTerm *term = &checker->program->terms[t];
    const bool is_other = may_replace_initial(checker, term);
    Walk calls = walk_leaves(checker->graph, &component, 1, READS_NETWORK | READS_INTEGRAL);
    for (size_t i = 0; i < calls.count; i++) {
        const NodeInfo *call = node_info(checker->graph, calls.nodes[i]);
        if (call->op == OP_INTEGRAL) {
            count_component(checker, t, integral_of(checker, calls.nodes[i])->integrand, usages);
            continue;
        }
        Usage *usage = &usages[call->index];
        usage->is_read = true;
        usage->is_pinned_otherwise |= is_other;
        usage->conditions += term->kind == PDEC_INITIAL || term->kind == PDEC_FINAL;
        if (term->kind == PDEC_EQUATION && problem_time_order(checker->problem, call) > usage->order) {
            usage->order = problem_time_order(checker->problem, call);
            usage->equation = t;
        }
    }
    walk_destroy(&calls);
}

static const Expr *statement_of(const Checker *checker, const PdecTerm *term) {
    const Statement *statement = checker->tree->statements;
    while (statement->whole->span.start != term->span.start)
        statement++;
    return statement->whole;
}

/* In a system one output may follow from the others, so only a lone output is sure to be short of conditions. */
static void check_initial(Checker *checker, const char *name, const Usage *usage) {
    const PdecCoordinate *time = &checker->program->coordinates[coordinate_of_time(checker)];
    if (usage->conditions >= usage->order || usage->is_pinned_otherwise || usage->is_wrapped || time->periodic)
        return;
    const Expr *at = statement_of(checker, &checker->program->terms[usage->equation]);
    const char *help = usage->conditions ? TEXT("add one such as `initial %s_%s = 0`", name, time->name)
                                         : TEXT("add `initial %s = ...`", name);
    const char *message = TEXT("`%s` is of order %zu in time, but has %zu initial condition%s", name, usage->order,
                               usage->conditions, usage->conditions == 1 ? "" : "s");
    if (usage->conditions > 0 && checker->program->output_total == 1)
        checker_fail_labelled(checker, at, nullptr, help, message);
    else
        checker_warn(checker, at, help, message);
}

static void check_outputs(Checker *checker, const Usage *usages) {
    const PdecProgram *program = checker->program;
    for (size_t n = 0; n < program->network_count; n++)
        for (size_t i = 0; i < program->networks[n].output_count; i++) {
            const char *name = program->networks[n].outputs[i];
            const Usage *usage = &usages[program->networks[n].first_output + i];
            if (!usage->is_read)
                checker_warn(checker, scope_find(checker, name)->declaration, "add a term for it, or remove it",
                             TEXT("no term reads `%s`, so it stays as it starts", name));
            else if (usage->order > 0)
                check_initial(checker, name, usage);
        }
}

static bool is_call(const void *graph, Node node) {
    return node_info(graph, node)->op == OP_CALL;
}

/* A `let` that mixes a network with the time may have built its initial conditions in, as `1 + t*N` does. */
static void find_wrapped(Checker *checker, Usage *usages) {
    const Node time = node_leaf(checker->graph, OP_COORDINATE, coordinate_of_time(checker));
    for (const Symbol *symbol = checker->scope; symbol; symbol = symbol->outer) {
        if (symbol->kind != SYMBOL_LET || !value_reads(checker, symbol->value, READS_NETWORK))
            continue;
        Walk walk =
            walk_create(checker->graph, symbol->value.nodes, value_size(symbol->value), is_call, checker->graph);
        for (size_t i = 0; i < walk.count && walk_find(&walk, time) != PDEC_NONE; i++)
            if (is_call(checker->graph, walk.nodes[i]))
                usages[node_info(checker->graph, walk.nodes[i])->index].is_wrapped = true;
        checker->work += walk.count;
        walk_destroy(&walk);
        if (!checker_spend(checker, symbol->declaration, 1))
            return;
    }
}

static void audit_cover(Checker *checker) {
    PdecProgram *program = checker->program;
    const PdecTerm *last = nullptr;
    for (size_t t = 0; t < program->term_count; t++) {
        const PdecTerm *term = &program->terms[t];
        if (term->kind == PDEC_DATA ||
            (term->kind == PDEC_BOUNDARY_TERM && program->places[term->place].file != PDEC_NONE))
            return;
        if (term->kind == PDEC_BOUNDARY_TERM || (term->kind == PDEC_EQUATION && !last))
            last = term;
    }
    if (!last || checker->covered == NODE_ONE || !domain_has_boundary(checker))
        return;
    PlaceDraft draft = {.where = node_unary(checker->graph, OP_NOT, checker->covered)};
    axes_add(checker, &draft.axes, &draft.where, 1);
    const size_t kernel = problem_add_kernel(checker->problem, &(Node){NODE_ZERO}, 1, false, PDEC_NONE);
    const PdecAudit audit = {.kind = PDEC_AUDIT_COVER,
                             .place = place_draft(checker, place_without_table(PDEC_BOUNDARY, last->span), draft),
                             .term = (size_t)(last - program->terms),
                             .kernel = kernel,
                             .span = last->span};
    PDEC_PUSH(checker->problem->arena, program->audits, program->audit_count, audit);
}

void completeness_check(Checker *checker) {
    const PdecProgram *program = checker->program;
    Usage *usages = PDEC_MAKE(checker->arena, Usage, program->output_total);
    bool is_trained = false;
    for (size_t t = 0; t < program->term_count; t++) {
        if (program->terms[t].kind == PDEC_REFERENCE)
            continue;
        is_trained = true;
        const Nodes components = checker->problem->kernels[program->terms[t].kernel].components;
        for (size_t i = 0; i < components.count; i++)
            count_component(checker, t, components.nodes[i], usages);
    }
    if (!is_trained) {
        checker_fail(checker, nullptr, "declare a `network`, and state an `equation`, `data` or `minimize` for it",
                     "the program has nothing to train");
        return;
    }
    if (coordinate_of_time(checker) != PDEC_NONE)
        find_wrapped(checker, usages);
    check_outputs(checker, usages);
    audit_cover(checker);
}
