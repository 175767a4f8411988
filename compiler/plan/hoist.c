#include "plan/hoist.h"

#include "base/memory.h"
#include "symbolic/operators.h"

#include <stdlib.h>

enum {
    WORTH_A_COLUMN = 16, /* in additions */
    DIVISION_COST = 4
};

static bool is_of_point(const NodeInfo *info) {
    return (info->reads & READS_POINT) && !(info->reads & (READS_TRAINABLE | READS_VARIABLE | READS_SCALING));
}

static size_t own_cost(const Graph *graph, const NodeInfo *info) {
    if (info->op == OP_EXTERNAL || operator_info(info->op)->is_costly)
        return WORTH_A_COLUMN;
    if (info->op == OP_POWER)
        return node_info(graph, info->operands[1])->number == 2 ? 1 : WORTH_A_COLUMN;
    return info->op == OP_DIVIDE || info->op == OP_SQRT ? DIVISION_COST : info->arity > 0;
}

Walk hoist_choose(const Graph *graph, const Node *roots, size_t count) {
    Walk walk = walk_create(graph, roots, count, nullptr, nullptr);
    size_t *costs = PDEC_NEW(size_t, walk.count);
    bool *is_wanted = PDEC_NEW(bool, walk.count); /* by something that is computed at every step */
    for (size_t i = 0; i < count; i++)
        is_wanted[walk_find(&walk, roots[i])] = true;
    for (size_t at = 0; at < walk.count; at++) {
        const NodeInfo *info = node_info(graph, walk.nodes[at]);
        size_t cost = own_cost(graph, info);
        for (size_t i = 0; i < info->arity; i++) {
            const size_t operand = walk_find(&walk, info->operands[i]);
            cost += costs[operand];
            is_wanted[operand] |= !is_of_point(info);
        }
        costs[at] = is_of_point(info) ? pdec_min(cost, WORTH_A_COLUMN) : 0;
    }
    size_t kept = 0;
    for (size_t at = 0; at < walk.count; at++)
        if (is_wanted[at] && costs[at] == WORTH_A_COLUMN)
            walk.nodes[kept++] = walk.nodes[at];
    walk.count = kept;
    free(costs);
    free(is_wanted);
    return walk;
}
