#include "base/memory.h"
#include "base/random.h"
#include "suite.h"
#include "symbolic/derive.h"
#include "symbolic/operators.h"
#include "symbolic/print.h"
#include "symbolic/walk.h"

#include <stdlib.h>

enum {
    VARIABLES = 3
};

/* An expression with the value that plain C gives it, so that the simplifier is checked too. */
typedef struct {
    Node node;
    double value;
} Sample;

static double coordinate_value(const void *point, const NodeInfo *leaf, const double *) {
    return ((const double *)point)[leaf->index];
}

static Sample random_sample(Graph *graph, const double *point, uint64_t key, int depth) {
    const uint64_t pick = pdec_key(key, 0) >> 8;
    if (depth == 0 && pick % 4)
        return (Sample){node_leaf(graph, OP_COORDINATE, pick / 4 % VARIABLES), point[pick / 4 % VARIABLES]};
    if (depth == 0)
        return (Sample){node_number(graph, (double)(pick / 4 % 7) / 2 - 1), (double)(pick / 4 % 7) / 2 - 1};
    const Op op = (Op)(pick % 2 ? OP_ADD + pick / 2 % (OP_LESS - OP_ADD) : OP_IF + pick / 2 % (OP_COUNT - OP_IF));
    Node operands[3] = {};
    double values[3] = {};
    for (size_t i = 0; i < operator_info(op)->arity; i++) {
        const Sample operand = random_sample(graph, point, pdec_key(key, i + 1), depth - 1);
        operands[i] = operand.node;
        values[i] = operand.value;
    }
    if (op == OP_IF) {
        operands[0] = node_binary(graph, OP_LESS, operands[0], node_number(graph, 0.3));
        values[0] = isnan(values[0]) ? NAN : values[0] < 0.3;
    }
    /* On the cut of atan2 the sign of a zero decides, and the graph has one zero. */
    const bool is_tame = isfinite(values[0] + values[1] + values[2]) && !(op == OP_ATAN2 && values[0] == 0);
    return (Sample){node_apply(graph, op, operands), is_tame ? operator_evaluate(op, values) : NAN};
}

static double difference(const Graph *graph, Node root, const double *point, size_t axis, double step) {
    double ahead[VARIABLES], behind[VARIABLES];
    for (size_t i = 0; i < VARIABLES; i++) {
        ahead[i] = point[i] + (i == axis ? step : 0);
        behind[i] = point[i] - (i == axis ? step : 0);
    }
    return (node_evaluate(graph, root, coordinate_value, ahead) -
            node_evaluate(graph, root, coordinate_value, behind)) /
           (2 * step);
}

/* Compares only where two step sizes agree, which leaves out jumps and poles. Gives how many it compared. */
static size_t check_slopes(Graph *graph, Node root, const double *point) {
    Node by[VARIABLES], adjoints[VARIABLES];
    size_t compared = 0;
    for (size_t i = 0; i < VARIABLES; i++)
        by[i] = node_leaf(graph, OP_COORDINATE, i);
    node_adjoints(graph, &root, &(Node){NODE_ONE}, 1, by, VARIABLES, adjoints);
    for (size_t i = 0; i < VARIABLES; i++) {
        const double fine = difference(graph, root, point, i, 1e-5), tolerance = 1e-6 * (1 + fabs(fine));
        const double forward = node_evaluate(graph, node_derive(graph, root, by[i]), coordinate_value, point);
        const double reverse = node_evaluate(graph, adjoints[i], coordinate_value, point);
        if (fine == 0 || !(fabs(fine - difference(graph, root, point, i, 1e-4)) < tolerance) ||
            !isfinite(forward + reverse))
            continue;
        ASSERT_NEAR(forward, fine, tolerance);
        ASSERT_NEAR(reverse, fine, tolerance);
        compared++;
    }
    return compared;
}

static void derivatives_match_differences(void) {
    Graph *graph = graph_create();
    size_t compared = 0;
    for (uint64_t seed = 0; seed < 4000; seed++) {
        const double point[VARIABLES] = {pdec_uniform(seed, 11), pdec_uniform(seed, 12), -pdec_uniform(seed, 13)};
        const Sample sample = random_sample(graph, point, seed, 1 + (int)(seed % 4));
        if (!(fabs(sample.value) < 1e3))
            continue;
        ASSERT_NEAR(node_evaluate(graph, sample.node, coordinate_value, point), sample.value,
                    1e-9 * (1 + fabs(sample.value)));
        compared += check_slopes(graph, sample.node, point);
        compared += check_slopes(graph, node_derive(graph, sample.node, node_leaf(graph, OP_COORDINATE, 0)), point);
    }
    CU_ASSERT(compared > 3000);
    graph_destroy(graph);
}

static void a_branch_not_taken_leaks_nothing(void) {
    Graph *graph = graph_create();
    const Node x = node_leaf(graph, OP_COORDINATE, 0);
    const Node root = node_if(graph, node_binary(graph, OP_LESS, NODE_ZERO, x),
                              node_multiply(graph, x, node_unary(graph, OP_SQRT, x)), node_scale(graph, 3, x));
    Node adjoint = NODE_ZERO;
    node_adjoints(graph, &root, &(Node){NODE_ONE}, 1, &x, 1, &adjoint);
    ASSERT_NEAR(node_evaluate(graph, adjoint, coordinate_value, &(double){-2}), 3, 0);
    ASSERT_NEAR(node_evaluate(graph, node_derive(graph, root, x), coordinate_value, &(double){-2}), 3, 0);
    graph_destroy(graph);
}

static void equal_expressions_are_one_node(void) {
    Graph *graph = graph_create();
    const Node x = node_leaf(graph, OP_COORDINATE, 0), y = node_leaf(graph, OP_COORDINATE, 1);
    CU_ASSERT_EQUAL(node_multiply(graph, x, y), node_multiply(graph, y, x));
    CU_ASSERT_EQUAL(node_add(graph, x, x), node_scale(graph, 2, x));
    CU_ASSERT_EQUAL(node_subtract(graph, node_add(graph, x, y), node_add(graph, y, x)), NODE_ZERO);
    CU_ASSERT_EQUAL(node_substitute(graph, node_subtract(graph, x, y), (Node[]){x, y}, (Node[]){y, x}, 2),
                    node_subtract(graph, y, x));
    graph_destroy(graph);
}

static void too_high_a_derivative_is_flagged(void) {
    Graph *graph = graph_create();
    const Node x = node_leaf(graph, OP_COORDINATE, 0);
    Node call = node_call(graph, OP_CALL, 0, (PdecPartial){}, &x, 1);
    for (size_t order = 0; order < PDEC_MAX_ORDER; order++)
        call = node_derive(graph, call, x);
    CU_ASSERT_FALSE(graph_overflowed(graph));
    node_derive(graph, call, x);
    CU_ASSERT_TRUE(graph_overflowed(graph));
    graph_destroy(graph);
}

static bool letter(const void *context, const NodeInfo *leaf, FILE *stream) {
    return fputc(((const char *)context)[leaf->index], stream) == EOF;
}

static void printing_brackets_only_where_needed(void) {
    Graph *graph = graph_create();
    const Node x = node_leaf(graph, OP_COORDINATE, 0), y = node_leaf(graph, OP_COORDINATE, 1);
    const Node power = node_binary(graph, OP_POWER, node_scale(graph, -1, x), node_number(graph, -2));
    const Node ratio = node_divide(graph, node_unary(graph, OP_SIN, y), node_multiply(graph, x, y));
    char *text = node_print(graph, node_subtract(graph, power, node_subtract(graph, ratio, x)), letter, "xy");
    CU_ASSERT_STRING_EQUAL(text, "(-x)^(-2) - (sin(y)/(x*y) - x)");
    free(text);
    graph_destroy(graph);
}

SUITE(TEST(derivatives_match_differences), TEST(a_branch_not_taken_leaks_nothing), TEST(equal_expressions_are_one_node),
      TEST(too_high_a_derivative_is_flagged), TEST(printing_brackets_only_where_needed))
