/* Some mistakes show only on a term's points: a call that leaves its range, a jump that was differentiated across, a
 * part that is not finite. This builds the kernels with which runtime/train/audit.c looks for them. */
#include "base/memory.h"
#include "base/random.h"
#include "model/checker.h"
#include "model/describe.h"
#include "symbolic/derive.h"
#include "symbolic/walk.h"

#include <math.h>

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
    const PdecTerm *term; /* NULL for an output */
    Walk walk;            /* of the term's kernel */
    Node *reach;          /* for each node of the walk: the condition under which its value is used */
    Probes of_point, of_networks;
} Auditor;

static void add_reach(Auditor *auditor, Node node, Node condition) {
    Node *reach = &auditor->reach[walk_find(&auditor->walk, node)];
    *reach = node_binary(auditor->checker->graph, OP_OR, *reach, condition);
}

static void find_reach(Auditor *auditor, Nodes components) {
    Graph *graph = auditor->checker->graph;
    for (size_t i = 0; i < components.count; i++)
        add_reach(auditor, components.nodes[i], NODE_ONE);
    for (size_t at = auditor->walk.count; at-- > 0;) {
        const NodeInfo *info = node_info(graph, auditor->walk.nodes[at]);
        for (size_t i = 0; i < info->arity; i++) {
            Node guard = NODE_ONE;
            if (info->op == OP_IF && i > 0)
                guard = i == 1 ? info->operands[0] : node_unary(graph, OP_NOT, info->operands[0]);
            add_reach(auditor, info->operands[i], node_binary(graph, OP_AND, auditor->reach[at], guard));
        }
    }
}

/* The latest place that wrote the node, since terms are audited as they are declared. */
static const Expr *origin_of(const Checker *checker, Node node) {
    for (size_t i = checker->origin_count; i-- > 0;)
        if (checker->origins[i].node == node)
            return checker->origins[i].expr;
    return NULL;
}

static void add_audit(Auditor *auditor, PdecAudit audit, Node subject, Nodes components) {
    Checker *checker = auditor->checker;
    Probes *probes = audit.kind == PDEC_AUDIT_FINITE ? &auditor->of_networks : &auditor->of_point;
    const Expr *origin = origin_of(checker, subject);
    checker->work += checker->origin_count / 64;
    audit.place = auditor->term->place;
    audit.term = (size_t)(auditor->term - checker->program->terms);
    audit.component = probes->count;
    audit.subject = origin ? expr_source(checker->problem->arena, origin) : describe_node(checker->problem, subject);
    audit.span = (origin ? origin : auditor->at)->span;
    PDEC_PUSH(checker->arena, probes->audits, probes->audit_count, audit);
    for (size_t i = 0; i < components.count; i++)
        PDEC_PUSH(checker->arena, probes->nodes, probes->count, components.nodes[i]);
}

static bool audit_argument(Auditor *auditor, size_t at, size_t which) {
    Checker *checker = auditor->checker;
    Graph *graph = checker->graph;
    const NodeInfo *call = node_info(graph, auditor->walk.nodes[at]);
    const size_t c = call_coordinate(checker, call, which);
    const Node argument = call->operands[which], reach = auditor->reach[at];
    if (checker->program->coordinates[c].periodic || argument == node_leaf(graph, OP_COORDINATE, c))
        return false;
    const Node outside = node_binary(graph, OP_MAX, node_subtract(graph, problem_low(checker->problem, c), argument),
                                     node_subtract(graph, argument, problem_high(checker->problem, c)));
    const Node share = node_divide(graph, node_scale(graph, 0.5, outside), problem_half_range(checker->problem, c));
    const Node parts[] = {node_if(graph, reach, share, NODE_ZERO), argument};
    if (node_reads(graph, parts[0], READS_TRAINABLE | READS_SCALING) || constant_peek(checker, parts[0]) <= 0)
        return false;
    if (node_is_constant(graph, parts[0]) && constant_peek(checker, share) > 1e-9) {
        const Expr *origin = origin_of(checker, auditor->walk.nodes[at]);
        checker_fail(checker, origin ? origin : auditor->at, "widen the range, or check the order of the arguments",
                     "this call takes `%s` to %g, outside its range [%g, %g]", checker->program->coordinates[c].name,
                     constant_peek(checker, argument), constant_peek(checker, problem_low(checker->problem, c)),
                     constant_peek(checker, problem_high(checker->problem, c)));
    }
    if (!auditor->term)
        return false;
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

static void add_probes(const Auditor *auditor, const Probes *probes) {
    Problem *problem = auditor->checker->problem;
    if (probes->count == 0)
        return;
    const size_t kernel = problem_add_kernel(problem, probes->nodes, probes->count, false, auditor->term->kernel);
    for (size_t i = 0; i < probes->audit_count; i++) {
        probes->audits[i].kernel = kernel;
        PDEC_PUSH(problem->arena, problem->program.audits, problem->program.audit_count, probes->audits[i]);
    }
}

void audit_term(Checker *checker, const Expr *at, const PdecTerm *term, const Node *marked, size_t count) {
    const Nodes components = checker->problem->kernels[term->kernel].components;
    Auditor auditor = {checker, at, term,
                       .walk = walk_create(checker->graph, components.nodes, components.count, NULL, NULL)};
    auditor.reach = PDEC_MAKE(checker->arena, Node, auditor.walk.count);
    if (checker_spend(checker, at, 4 * auditor.walk.count)) {
        find_reach(&auditor, components);
        audit_ranges(&auditor);
        if (term->kind != PDEC_REFERENCE) {
            audit_jumps(&auditor, marked, count);
            audit_finiteness(&auditor);
        }
        add_probes(&auditor, &auditor.of_point);
        add_probes(&auditor, &auditor.of_networks);
    }
    walk_destroy(&auditor.walk);
}

void audit_output(Checker *checker, const Expr *at, Nodes components) {
    Auditor auditor = {checker, at,
                       .walk = walk_create(checker->graph, components.nodes, components.count, NULL, NULL)};
    auditor.reach = PDEC_MAKE(checker->arena, Node, auditor.walk.count);
    if (checker_spend(checker, at, auditor.walk.count)) {
        find_reach(&auditor, components);
        audit_ranges(&auditor);
    }
    walk_destroy(&auditor.walk);
}
