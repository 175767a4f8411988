#include "model/input.h"

#include "symbolic/walk.h"

#include <string.h>

Node input_leaf(Checker *checker, PdecInput input) {
    PdecProgram *program = checker->program;
    checker->work += program->input_count / 16;
    for (size_t i = 0; i < program->input_count; i++) {
        const PdecInput *known = &program->inputs[i];
        if (known->kind == input.kind && known->axis == input.axis &&
            (!input.column || strcmp(known->column, input.column) == 0))
            return node_leaf(checker->graph, OP_INPUT, i);
    }
    input.column = input.column ? checker_keep(checker, input.column) : nullptr;
    input.kernel = input.place = PDEC_NONE;
    return node_leaf(checker->graph, OP_INPUT,
                     PDEC_PUSH(checker->problem->arena, program->inputs, program->input_count, input));
}

bool inputs_check(Checker *checker, const Expr *at, const Node *nodes, size_t count, bool has_normal, bool has_table) {
    Walk leaves = walk_leaves(checker->graph, nodes, count, READS_INPUT);
    bool is_valid = true;
    for (size_t i = 0; is_valid && i < leaves.count; i++) {
        const PdecInput *input = &checker->program->inputs[node_info(checker->graph, leaves.nodes[i])->index];
        is_valid = input->kind == PDEC_NORMAL ? has_normal : has_table;
        if (!is_valid && input->kind == PDEC_NORMAL)
            checker_fail(
                checker, at, "on an interface, write the direction out, as in `u_x` or `dot(grad(u), [x, y]/r)`",
                "`normal` and `dn` exist only in the relation of a `boundary` term, or in an integral over it");
        else if (!is_valid)
            checker_fail(checker, at, "add `from \"FILE.csv\"` to the term, or declare a `field`",
                         "the column \"%s\" has no table to come from", input->column);
    }
    walk_destroy(&leaves);
    return is_valid;
}
