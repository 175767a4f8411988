#include "model/axes.h"

#include "symbolic/walk.h"

#include <string.h>

void axes_add(const Checker *checker, Axes *axes, const Node *nodes, size_t count) {
    const PdecProgram *program = checker->program;
    Walk leaves = walk_leaves(checker->graph, nodes, count, READS_COORDINATE | READS_INTEGRAL);
    for (size_t i = 0; i < leaves.count; i++) {
        const NodeInfo *leaf = node_info(checker->graph, leaves.nodes[i]);
        if (leaf->op == OP_COORDINATE) {
            axes->has[leaf->index] = true;
            continue;
        }
        const Axes *inner = &checker->drafts[program->inputs[leaf->index].place].axes;
        for (size_t c = 0; c < program->coordinate_count; c++)
            axes->has[c] |= inner->has[c] && program->coordinates[c].role != PDEC_SPACE;
    }
    walk_destroy(&leaves);
}

bool axes_have_any(const Axes *axes) {
    return memchr(axes->has, true, sizeof axes->has) != nullptr;
}

bool axes_have_space(const Checker *checker, const Axes *axes) {
    for (size_t c = 0; c < checker->program->coordinate_count; c++)
        if (axes->has[c] && checker->program->coordinates[c].role == PDEC_SPACE)
            return true;
    return false;
}
