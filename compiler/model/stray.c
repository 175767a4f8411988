#include "model/stray.h"

#include "model/axes.h"
#include "model/constant.h"
#include "model/external.h"
#include "model/integral.h"
#include "model/scope.h"
#include "model/value.h"
#include "symbolic/walk.h"

#include <stdlib.h>

Node stray_share(Checker *checker, const NodeInfo *call, size_t argument) {
    Graph *graph = checker->graph;
    const size_t c = problem_call_coordinate(checker->problem, call, argument);
    const Node value = call->operands[argument];
    if (checker->program->coordinates[c].periodic || value == node_leaf(graph, OP_COORDINATE, c))
        return NODE_ZERO;
    const Node outside = node_binary(graph, OP_MAX, node_subtract(graph, problem_low(checker->problem, c), value),
                                     node_subtract(graph, value, problem_high(checker->problem, c)));
    const Node share = node_divide(graph, node_scale(graph, 0.5, outside), problem_half_range(checker->problem, c));
    return node_is_constant(graph, share) && constant_peek(checker, share) <= 0 ? NODE_ZERO : share;
}

typedef struct {
    Checker *checker;
    Axes domain;     /* the coordinates that it reads */
    bool *fills_box; /* for each network: it is trained beyond the domain */
} Finder;

/* Whether the call moves a coordinate that is in both sets. */
static bool moves(const Checker *checker, const NodeInfo *call, const Axes *a, const Axes *b) {
    for (size_t i = 0; i < call->arity; i++) {
        const size_t c = problem_call_coordinate(checker->problem, call, i);
        if (a->has[c] && b->has[c] && call->operands[i] != node_leaf(checker->graph, OP_COORDINATE, c))
            return true;
    }
    return false;
}

/* A `let` that builds a condition in, as `N(x, y) + N(-x, y)` does, has its network trained wherever it calls it. */
static void note_built_in(const Finder *finder, const Symbol *symbol) {
    Checker *checker = finder->checker;
    Axes axes = {};
    axes_add(checker, &axes, symbol->value.nodes, value_size(symbol->value));
    Walk calls = walk_leaves(checker->graph, symbol->value.nodes, value_size(symbol->value), READS_NETWORK);
    for (size_t i = 0; i < calls.count; i++) {
        const NodeInfo *call = node_info(checker->graph, calls.nodes[i]);
        finder->fills_box[problem_network_of(checker->problem, call->index)] |=
            moves(checker, call, &axes, &finder->domain);
    }
    checker->work += calls.count;
    walk_destroy(&calls);
}

static Node strays_of_call(const Finder *finder, const NodeInfo *call) {
    Checker *checker = finder->checker;
    Graph *graph = checker->graph;
    Node leaves_box = NODE_ZERO;
    for (size_t i = 0; i < call->arity; i++)
        leaves_box =
            node_binary(graph, OP_OR, leaves_box,
                        node_binary(graph, OP_LESS, node_number(graph, PDEC_ROUNDING), stray_share(checker, call, i)));
    const bool may_leave_domain = !finder->fills_box[problem_network_of(checker->problem, call->index)] &&
                                  moves(checker, call, &finder->domain, &finder->domain);
    return node_if(graph, leaves_box, NODE_ONE, may_leave_domain ? external_outside(checker, call) : NODE_ZERO);
}

static Node strays_of(const Finder *finder, Node root) {
    Checker *checker = finder->checker;
    Graph *graph = checker->graph;
    Walk walk = walk_create(graph, &root, 1, nullptr, nullptr);
    Node *reach = walk_reach(graph, &walk, &root, 1, NODE_ONE), total = NODE_ZERO;
    for (size_t at = 0; at < walk.count; at++) {
        const NodeInfo *info = node_info(graph, walk.nodes[at]);
        Node own = info->op == OP_CALL ? strays_of_call(finder, info) : NODE_ZERO;
        if (info->op == OP_INTEGRAL && (own = strays_of(finder, integral_of(checker, walk.nodes[at])->integrand)))
            own = integral_beside(checker, walk.nodes[at], own);
        total = node_add(graph, total, node_if(graph, reach[at], own, NODE_ZERO));
    }
    checker->work += walk.count;
    free(reach);
    walk_destroy(&walk);
    return total;
}

static void add_kernel(Checker *checker, PdecOutput *output, Node strays) {
    PdecProgram *program = checker->program;
    output->strays = problem_add_kernel(checker->problem, &strays, 1, false, PDEC_NONE);
    if (!node_reads(checker->graph, strays, READS_TRAINABLE) && !axes_have_any(&checker->drafts[output->place].axes))
        PDEC_PUSH(checker->problem->arena, program->audits, program->audit_count,
                  (PdecAudit){PDEC_AUDIT_STRAY, PDEC_NONE, output->place, output->strays, .subject = output->name,
                              .span = output->span});
}

void strays_find(Checker *checker) {
    const PdecProgram *program = checker->program;
    Finder finder = {checker, .fills_box = PDEC_MAKE(checker->arena, bool, program->network_count)};
    axes_add(checker, &finder.domain, &checker->problem->domain, 1);
    for (const Symbol *symbol = checker->scope; symbol && checker_spend(checker, symbol->declaration, 1);
         symbol = symbol->outer)
        if (symbol->kind == SYMBOL_LET && !symbol->is_output)
            note_built_in(&finder, symbol);
    for (size_t o = 0; o < program->output_count; o++) {
        PdecOutput *output = &program->outputs[o];
        output->strays = PDEC_NONE;
        const Node value = checker->problem->kernels[output->kernel].components.nodes[0];
        const Node strays = checker_spend(checker, nullptr, 1) ? strays_of(&finder, value) : NODE_ZERO;
        if (strays != NODE_ZERO)
            add_kernel(checker, output, strays);
    }
}
