#include "model/hole.h"

#include "model/constant.h"
#include "symbolic/derive.h"
#include "symbolic/walk.h"

#include <string.h>

typedef struct {
    PdecHole laid;
    Node centre[PDEC_MAX_HOLE_AXES], squared_radius;
} Hole;

static Node square(Graph *graph, Node a) {
    return node_multiply(graph, a, a);
}

/* Turns a*sqrt(q) - b into a*(q - (b/a)|b/a|), which has the same sign, and leaves any other level as it is. */
static Node without_root(Graph *graph, Node level) {
    Walk walk = walk_create(graph, &level, 1, nullptr, nullptr);
    Node root = NODE_ZERO;
    for (size_t at = 0; at < walk.count; at++)
        if (node_info(graph, walk.nodes[at])->op == OP_SQRT && !node_is_constant(graph, walk.nodes[at]))
            root = walk.nodes[at];
    walk_destroy(&walk);
    if (root == NODE_ZERO)
        return level;
    const Node slope = node_derive(graph, level, root);
    const Node ratio = node_divide(graph, node_substitute(graph, level, &root, &(Node){NODE_ZERO}, 1), slope);
    if (!node_is_constant(graph, ratio))
        return level;
    const Node shift = node_multiply(graph, ratio, node_unary(graph, OP_ABS, ratio));
    return node_multiply(graph, slope, node_add(graph, node_info(graph, root)->operands[0], shift));
}

static bool is_polynomial(const Graph *graph, Node level) {
    Walk walk = walk_create(graph, &level, 1, nullptr, nullptr);
    bool is = true;
    for (size_t at = 0; at < walk.count; at++) {
        const Op op = node_info(graph, walk.nodes[at])->op;
        is &= op == OP_COORDINATE || (op >= OP_ADD && op <= OP_NEGATE) || node_is_constant(graph, walk.nodes[at]);
    }
    walk_destroy(&walk);
    return is;
}

/* Whether the level is a positive multiple of |x - centre|^2 - radius^2 in two or three space coordinates. */
static bool find_hole(Checker *checker, Node level, Hole *hole) {
    Graph *graph = checker->graph;
    Walk axes = walk_leaves(graph, &level, 1, READS_COORDINATE);
    const Node origin[PDEC_MAX_HOLE_AXES] = {NODE_ZERO};
    bool is_round = axes.count >= 2 && axes.count <= PDEC_MAX_HOLE_AXES && is_polynomial(graph, level);
    Node bend = NODE_ZERO;
    for (size_t i = 0; is_round && i < axes.count; i++) {
        const size_t axis = hole->laid.axes[i] = node_info(graph, axes.nodes[i])->index;
        const Node slope = node_derive(graph, level, axes.nodes[i]), own = node_derive(graph, slope, axes.nodes[i]);
        bend = i ? bend : own;
        is_round = checker->program->coordinates[axis].role == PDEC_SPACE &&
                   !checker->program->coordinates[axis].periodic && own == bend && node_is_constant(graph, bend) &&
                   constant_peek(checker, bend) > 0;
        for (size_t j = 0; j < i; j++)
            is_round &= node_derive(graph, slope, axes.nodes[j]) == NODE_ZERO;
        hole->centre[i] = node_divide(graph, node_substitute(graph, slope, axes.nodes, origin, axes.count),
                                      node_scale(graph, -1, bend));
    }
    if (is_round) {
        hole->laid.axis_count = axes.count;
        hole->squared_radius = node_divide(graph, node_substitute(graph, level, axes.nodes, hole->centre, axes.count),
                                           node_scale(graph, -0.5, bend));
    }
    walk_destroy(&axes);
    return is_round;
}

static bool takes_axes(const PdecNetwork *network, const PdecHole *hole) {
    size_t taken = 0;
    for (size_t i = 0; i < network->coordinate_count; i++)
        for (size_t j = 0; j < hole->axis_count; j++)
            taken += network->coordinates[i] == hole->axes[j];
    return taken == hole->axis_count;
}

/* The logarithm of the distance, and a dipole along each axis. They level off inside the hole, and vanish with it. */
static void make_features(Problem *problem, const Hole *hole, Node *features) {
    Graph *graph = problem->graph;
    const size_t count = hole->laid.axis_count;
    const Node radius = problem->scalars[hole->laid.radius];
    Node distance = NODE_ZERO, reach = node_scale(graph, 4, hole->squared_radius); /* both squared */
    for (size_t i = 0; i < count; i++) {
        features[i] = node_subtract(graph, node_leaf(graph, OP_COORDINATE, hole->laid.axes[i]), hole->centre[i]);
        distance = node_add(graph, distance, square(graph, features[i]));
        reach = node_add(graph, reach,
                         node_scale(graph, 2, square(graph, problem_half_range(problem, hole->laid.axes[i]))));
    }
    distance = node_binary(graph, OP_MAX, distance, node_scale(graph, 0.25, hole->squared_radius));
    for (size_t i = 0; i < count; i++)
        features[i] = node_multiply(graph, features[i], node_divide(graph, radius, distance));
    const Node span = node_unary(graph, OP_LOG, node_divide(graph, reach, hole->squared_radius));
    const Node logarithm = node_unary(graph, OP_LOG, node_divide(graph, distance, hole->squared_radius));
    features[count] = node_subtract(graph, node_divide(graph, node_scale(graph, 2, logarithm), span), NODE_ONE);
    for (size_t i = 0; i <= count; i++)
        features[i] = node_if(graph, node_binary(graph, OP_LESS, NODE_ZERO, radius), features[i], NODE_ZERO);
}

static void add_hole(Problem *problem, Hole hole) {
    PdecProgram *program = &problem->program;
    const size_t count = hole.laid.axis_count + 1;
    hole.laid.radius =
        problem_add_scalar(problem, node_unary(problem->graph, OP_SQRT,
                                               node_binary(problem->graph, OP_MAX, hole.squared_radius, NODE_ZERO)));
    for (size_t i = 0; i < hole.laid.axis_count; i++)
        hole.laid.centre[i] = problem_add_scalar(problem, hole.centre[i]);
    program->holes[program->hole_count++] = hole.laid;
    for (size_t n = 0; n < program->network_count; n++) {
        PdecNetwork *network = &program->networks[n];
        NetworkForm *form = &problem->networks[n];
        if (network->depth || form->has_inputs || !takes_axes(network, &hole.laid))
            continue;
        Node *features = PDEC_MAKE(problem->arena, Node, form->features.count + count);
        memcpy(features, form->features.nodes, form->features.count * sizeof(Node));
        make_features(problem, &hole, features + form->features.count);
        form->features = (Nodes){features, network->feature_count += count};
    }
}

/* Looks at each comparison that the whole domain has to satisfy. `holds` is false under a `not`. */
static void search(Checker *checker, Node condition, bool holds, size_t depth) {
    Graph *graph = checker->graph;
    const NodeInfo *info = node_info(graph, condition);
    const size_t deepest = 64;
    Hole hole = {};
    if (depth == deepest || checker->program->hole_count == PDEC_MAX_HOLES)
        return;
    if (info->op == OP_NOT) {
        search(checker, info->operands[0], !holds, depth + 1);
    } else if (info->op == (holds ? OP_AND : OP_OR)) {
        search(checker, info->operands[0], holds, depth + 1);
        if (checker_spend(checker, nullptr, 1))
            search(checker, info->operands[1], holds, depth + 1);
    } else if (info->op == OP_LESS || info->op == OP_AT_MOST) {
        const Node level = node_subtract(graph, info->operands[holds], info->operands[!holds]);
        if (find_hole(checker, without_root(graph, level), &hole))
            add_hole(checker->problem, hole);
    }
}

void holes_find(Checker *checker) {
    search(checker, checker->problem->domain, true, 0);
}
