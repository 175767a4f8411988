#include "model/audit.h"

#include "base/memory.h"
#include "base/random.h"
#include "model/axes.h"
#include "model/constant.h"
#include "model/describe.h"
#include "model/jump.h"
#include "model/stray.h"
#include "symbolic/derive.h"
#include "symbolic/walk.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_AUDITS = 64 /* of one kind in one term, so that a long series does not double the time to compile */
};

/* The components of a kernel to come. */
typedef struct {
    Node *nodes;
    size_t count;
    PdecAudit *audits;
    size_t audit_count;
} Probes;

typedef struct {
    Checker *checker;
    const Expr *at;
    size_t term; /* or PDEC_NONE */
    size_t place;
    Walk walk;   /* of the kernel */
    Node *reach; /* for each node of the walk: the condition under which its value is used */
    Probes of_point, of_networks;
} Auditor;

/* The kernel's values are used where `condition` holds. */
static Auditor auditor_create(Checker *checker, const Expr *at, size_t place, size_t kernel, Node condition) {
    const Nodes roots = checker->problem->kernels[kernel].components;
    const Walk walk = walk_create(checker->graph, roots.nodes, roots.count, nullptr, nullptr);
    return (Auditor){checker, at,   PDEC_NONE,
                     place,   walk, .reach = walk_reach(checker->graph, &walk, roots.nodes, roots.count, condition)};
}

static void add_probes(const Auditor *auditor, const Probes *probes) {
    Problem *problem = auditor->checker->problem;
    if (probes->count == 0)
        return;
    const size_t sibling = auditor->term == PDEC_NONE ? PDEC_NONE : problem->program.terms[auditor->term].kernel;
    const size_t kernel = problem_add_kernel(problem, probes->nodes, probes->count, false, sibling);
    for (size_t i = 0; i < probes->audit_count; i++) {
        probes->audits[i].kernel = kernel;
        PDEC_PUSH(problem->arena, problem->program.audits, problem->program.audit_count, probes->audits[i]);
    }
}

/* Hands what it found to the program. */
static void auditor_close(Auditor *auditor) {
    add_probes(auditor, &auditor->of_point);
    add_probes(auditor, &auditor->of_networks);
    free(auditor->reach);
    walk_destroy(&auditor->walk);
}

/* The latest place that wrote the node, since terms are audited as they are declared. */
static const Expr *origin_of(const Checker *checker, Node node) {
    for (size_t i = checker->origin_count; i-- > 0;)
        if (checker->origins[i].node == node)
            return checker->origins[i].expr;
    return nullptr;
}

static void add_audit(Auditor *auditor, PdecAudit audit, Node subject, Nodes components) {
    Checker *checker = auditor->checker;
    Probes *probes = audit.kind == PDEC_AUDIT_FINITE ? &auditor->of_networks : &auditor->of_point;
    const Expr *origin = origin_of(checker, subject);
    checker->work += checker->origin_count / 64;
    audit.place = auditor->place;
    audit.term = auditor->term;
    audit.component = probes->count;
    audit.subject = origin ? expr_source(checker->problem->arena, origin) : describe_node(checker->problem, subject);
    audit.span = checker_span(checker, origin ? origin : auditor->at);
    PDEC_PUSH(checker->arena, probes->audits, probes->audit_count, audit);
    for (size_t i = 0; i < components.count; i++)
        PDEC_PUSH(checker->arena, probes->nodes, probes->count, components.nodes[i]);
}

static bool audit_argument(Auditor *auditor, size_t at, size_t which) {
    Checker *checker = auditor->checker;
    Graph *graph = checker->graph;
    const NodeInfo *call = node_info(graph, auditor->walk.nodes[at]);
    const size_t c = problem_call_coordinate(checker->problem, call, which);
    const Node argument = call->operands[which], share = stray_share(checker, call, which);
    const Node parts[] = {node_if(graph, auditor->reach[at], share, NODE_ZERO), argument};
    if (node_reads(graph, parts[0], READS_TRAINABLE | READS_SCALING) || constant_peek(checker, parts[0]) <= 0)
        return false;
    if (node_is_constant(graph, parts[0]) && constant_peek(checker, share) > 1e-9) {
        const Expr *origin = origin_of(checker, auditor->walk.nodes[at]);
        checker_fail(checker, origin ? origin : auditor->at, "widen the range, or check the order of the arguments",
                     "this call takes `%s` to %g, outside its range [%g, %g]", checker->program->coordinates[c].name,
                     constant_peek(checker, argument), constant_peek(checker, problem_low(checker->problem, c)),
                     constant_peek(checker, problem_high(checker->problem, c)));
    }
    add_audit(auditor, (PdecAudit){.kind = PDEC_AUDIT_RANGE, .coordinate = c}, auditor->walk.nodes[at],
              (Nodes){parts, 2});
    return true;
}

/* From both ends of the walk, since it is the first or the last nodes of an integral that leave a range. */
static void audit_ranges(Auditor *auditor) {
    size_t count = 0;
    for (size_t step = 0; step < auditor->walk.count && count < MOST_AUDITS; step++) {
        const size_t at = step % 2 ? auditor->walk.count - 1 - step / 2 : step / 2;
        const NodeInfo *info = node_info(auditor->checker->graph, auditor->walk.nodes[at]);
        for (size_t i = 0; info->op == OP_CALL && i < info->arity; i++)
            count += audit_argument(auditor, at, i);
    }
}

static bool can_fail(const Checker *checker, Node node) {
    const NodeInfo *info = node_info(checker->graph, node);
    if (node_is_constant(checker->graph, node))
        return !isfinite(constant_peek(checker, node));
    if (info->op == OP_DIVIDE)
        return node_reads(checker->graph, info->operands[1], READS_POINT | READS_TRAINABLE) ||
               constant_peek(checker, info->operands[1]) == 0;
    if (info->op == OP_POWER) {
        const double exponent = constant_peek(checker, info->operands[1]);
        return exponent < 0 || exponent != round(exponent);
    }
    const bool is_partial =
        info->op == OP_LOG || info->op == OP_LOG10 || info->op == OP_SQRT || info->op == OP_ASIN || info->op == OP_ACOS;
    return is_partial && node_reads(checker->graph, node, READS_POINT | READS_TRAINABLE);
}

static void audit_finiteness(Auditor *auditor) {
    Checker *checker = auditor->checker;
    size_t count = 0;
    for (size_t at = 0; at < auditor->walk.count && count < MOST_AUDITS; at++) {
        const Node node = auditor->walk.nodes[at];
        const Op op = node_info(checker->graph, node)->op;
        if ((op >= OP_ADD && op < OP_DIVIDE) || !can_fail(checker, node))
            continue;
        const Node guarded = node_if(checker->graph, auditor->reach[at], node, NODE_ZERO);
        add_audit(auditor, (PdecAudit){.kind = PDEC_AUDIT_FINITE}, node, (Nodes){&guarded, 1});
        count++;
    }
}

/* Puts an arbitrary number in the place of all that is learnt: a jump that is there for those is there for most. */
static Node with_stand_ins(const Auditor *auditor, Node node) {
    Checker *checker = auditor->checker;
    Walk leaves = walk_leaves(checker->graph, &node, 1, READS_TRAINABLE | READS_SCALING | READS_INPUT);
    Node *numbers = PDEC_MAKE(checker->arena, Node, leaves.count);
    for (size_t i = 0; i < leaves.count; i++) {
        const Node leaf = leaves.nodes[i];
        const bool is_given =
            node_info(checker->graph, leaf)->op == OP_INPUT && walk_find(&auditor->walk, leaf) != PDEC_NONE;
        numbers[i] = is_given ? leaf : node_number(checker->graph, 0.25 + pdec_uniform(leaf, 0) / 2);
    }
    const Node result = node_substitute(checker->graph, node, leaves.nodes, numbers, leaves.count);
    walk_destroy(&leaves);
    return result;
}

static void audit_jumps(Auditor *auditor, const Node *marked, size_t count) {
    Checker *checker = auditor->checker;
    Graph *graph = checker->graph;
    Walk calls = walk_leaves(graph, marked, count, READS_EXTERNAL);
    for (size_t i = 0, audited = 0; i < calls.count && audited < MOST_AUDITS; i++) {
        const NodeInfo *mark = node_info(graph, calls.nodes[i]);
        if (!jump_is_mark(mark))
            continue;
        Node factor = NODE_ZERO;
        for (size_t k = 0; k < count && checker_spend(checker, auditor->at, auditor->walk.count / count); k++) {
            const Node slope = jump_strip(checker, node_derive(graph, marked[k], calls.nodes[i]));
            factor = node_add(graph, factor, node_unary(graph, OP_ABS, with_stand_ins(auditor, slope)));
        }
        const Node parts[] = {jump_strip(checker, mark->operands[0]), factor};
        if (factor == NODE_ZERO || node_reads(graph, parts[0], READS_TRAINABLE | READS_INPUT) ||
            !node_reads(graph, parts[0], READS_COORDINATE))
            continue;
        add_audit(auditor, (PdecAudit){.kind = PDEC_AUDIT_JUMP}, parts[0], (Nodes){parts, 2});
        audited++;
    }
    walk_destroy(&calls);
}

/* `condition` says at which times and parameters the kernel is used. Where that hangs on more, nothing is audited. */
static void audit_integrals(const Auditor *outer, Node condition) {
    Checker *checker = outer->checker;
    for (size_t at = 0; at < outer->walk.count; at++) {
        const NodeInfo *info = node_info(checker->graph, outer->walk.nodes[at]);
        if (info->op != OP_INTEGRAL)
            continue;
        const Node reach = node_binary(checker->graph, OP_AND, condition, outer->reach[at]);
        const PdecInput *input = &checker->program->inputs[info->index];
        Axes axes = {};
        axes_add(checker, &axes, &reach, 1);
        bool is_known = !node_reads(checker->graph, reach, READS_TRAINABLE | READS_INPUT);
        for (size_t c = 0; c < checker->program->coordinate_count; c++)
            is_known &= !axes.has[c] || checker->drafts[input->place].axes.has[c];
        if (!is_known || axes_have_space(checker, &axes))
            continue;
        Auditor auditor = auditor_create(checker, outer->at, input->place, input->kernel, reach);
        if (checker_spend(checker, outer->at, auditor.walk.count))
            audit_ranges(&auditor);
        auditor_close(&auditor);
    }
}

void audit_term(Checker *checker, const Expr *at, const PdecTerm *term, const Node *marked, size_t count) {
    Auditor auditor = auditor_create(checker, at, term->place, term->kernel, NODE_ONE);
    auditor.term = (size_t)(term - checker->program->terms);
    if (checker_spend(checker, at, 4 * auditor.walk.count)) {
        const PdecPlace *place = &checker->program->places[term->place];
        audit_ranges(&auditor);
        if (place->file == PDEC_NONE && place->region < PDEC_FIRST_TIME)
            audit_integrals(&auditor, checker->drafts[term->place].where);
        if (term->kind != PDEC_REFERENCE) {
            audit_jumps(&auditor, marked, count);
            audit_finiteness(&auditor);
        }
    }
    auditor_close(&auditor);
}

void audit_output(Checker *checker, const Expr *at, const PdecOutput *output) {
    Auditor auditor = auditor_create(checker, at, output->place, output->kernel, NODE_ONE);
    if (checker_spend(checker, at, auditor.walk.count)) {
        audit_ranges(&auditor);
        audit_integrals(&auditor, NODE_ONE);
    }
    auditor_close(&auditor);
}
