#include "model/level.h"

#include "base/memory.h"
#include "symbolic/derive.h"
#include "symbolic/walk.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_UNFOLDED = 2048, /* comparisons taken apart in one condition; past it, kinks stay inside their levels */
    MAX_DEPTH = 512
};

typedef struct {
    Problem *problem;
    Graph *graph;
    size_t unfolded;
} Lowering;

static size_t add_condition(Problem *problem, PdecCondition condition) {
    PdecProgram *program = &problem->program;
    for (size_t i = 0; i < program->condition_count; i++) {
        const PdecCondition *other = &program->conditions[i];
        if (other->kind == condition.kind && other->level == condition.level && other->left == condition.left &&
            other->right == condition.right)
            return i;
    }
    return PDEC_PUSH(problem->arena, program->conditions, program->condition_count, condition);
}

static size_t join(Problem *problem, PdecConditionKind kind, size_t left, size_t right) {
    return add_condition(problem, (PdecCondition){kind, PDEC_NONE, left, right});
}

static size_t find_level(const Problem *problem, Node value) {
    for (size_t i = 0; i < problem->program.level_count; i++)
        if (!problem->program.levels[i].input_count &&
            problem->formulas[problem->program.levels[i].formula].nodes[0] == value)
            return i;
    return PDEC_NONE;
}

static bool is_polygon_at_point(const Problem *problem, const NodeInfo *info) {
    return info->op == OP_EXTERNAL && problem->program.externals[info->index].kind == PDEC_POLYGON &&
           node_info(problem->graph, info->operands[0])->op == OP_COORDINATE &&
           node_info(problem->graph, info->operands[1])->op == OP_COORDINATE;
}

/* Notes what the level reads. Returns its value with table columns turned into the columns after the coordinates. */
static Node survey(Problem *problem, Node value, PdecLevel *level) {
    bool *reads = PDEC_MAKE(problem->arena, bool, problem->program.coordinate_count);
    size_t *inputs = nullptr;
    Walk walk = walk_create(problem->graph, &value, 1, nullptr, nullptr);
    for (size_t i = 0; i < walk.count; i++) {
        const NodeInfo *info = node_info(problem->graph, walk.nodes[i]);
        if (info->op == OP_COORDINATE)
            reads[info->index] = true;
        if (is_polygon_at_point(problem, info))
            level->polygon = info->index;
        if (info->op == OP_INPUT) {
            const size_t column =
                problem->program.coordinate_count + PDEC_PUSH(problem->arena, inputs, level->input_count, info->index);
            const Node leaf = node_leaf(problem->graph, OP_COORDINATE, column);
            value = node_substitute(problem->graph, value, &walk.nodes[i], &leaf, 1);
        }
    }
    walk_destroy(&walk);
    level->reads = reads;
    level->inputs = inputs;
    return value;
}

static bool has_kink(const Graph *graph, Node value) {
    Walk walk = walk_create(graph, &value, 1, nullptr, nullptr);
    bool found = false;
    for (size_t i = 0; i < walk.count; i++) {
        const NodeInfo *info = node_info(graph, walk.nodes[i]);
        found |= (info->reads & READS_COORDINATE) &&
                 (info->op == OP_IF || info->op == OP_SIGN || info->op == OP_FLOOR || info->op == OP_MOD);
    }
    walk_destroy(&walk);
    return found;
}

/* `results` are the value and the slopes. A constant slope alone does not make a plane: a sawtooth has one too. */
static void find_plane(Problem *problem, const Node *results, PdecLevel *level) {
    Graph *graph = problem->graph;
    size_t axis = PDEC_NONE, count = 0;
    for (size_t i = 0; i < problem->program.coordinate_count; i++)
        if (level->reads[i]) {
            axis = i;
            count++;
        }
    if (count != 1 || level->input_count || results[1 + axis] == NODE_ZERO ||
        node_reads(graph, results[1 + axis], READS_POINT) || has_kink(graph, results[0]))
        return;
    const Node coordinate = node_leaf(graph, OP_COORDINATE, axis), zero = NODE_ZERO;
    const Node offset = node_substitute(graph, results[0], &coordinate, &zero, 1);
    level->axis = axis;
    level->position =
        problem_add_scalar(problem, node_subtract(graph, NODE_ZERO, node_divide(graph, offset, results[1 + axis])));
}

typedef Node Rewrite(Graph *graph, Node node);

/* Applies the rule to each part that reads a coordinate, operands first. */
static Node rewrite(Graph *graph, Node root, Rewrite *rule) {
    Walk walk = walk_create(graph, &root, 1, nullptr, nullptr);
    Node *images = PDEC_NEW(Node, walk.count);
    for (size_t i = 0; i < walk.count; i++) {
        const NodeInfo *info = node_info(graph, walk.nodes[i]);
        images[i] = walk.nodes[i];
        if (!info->arity || !(info->reads & READS_COORDINATE))
            continue;
        Node operands[PDEC_MAX_ARITY] = {};
        for (size_t j = 0; j < info->arity; j++)
            operands[j] = images[walk_find(&walk, info->operands[j])];
        images[i] = rule(graph, node_rebuild(graph, walk.nodes[i], operands));
    }
    root = images[walk.count - 1];
    free(images);
    walk_destroy(&walk);
    return root;
}

/* The usual distance from a box takes the root of 0 all over its inside, where the slope should be 0 and not NaN. */
static Node guard_root(Graph *graph, Node node) {
    const NodeInfo *info = node_info(graph, node);
    if (info->op != OP_SQRT)
        return node;
    return node_if(graph, node_binary(graph, OP_EQUAL, info->operands[0], NODE_ZERO), NODE_ZERO, node);
}

static Node is_not_negative(Graph *graph, Node node) {
    return node_binary(graph, OP_AT_MOST, NODE_ZERO, node);
}

/* Even and odd steps, each carried on for half a step on both sides. */
static Node expose_steps(Graph *graph, Node a) {
    Node steps[2];
    for (size_t odd = 0; odd < 2; odd++) {
        const Node pair = node_add(graph, node_scale(graph, 0.5, a), node_number(graph, odd ? -0.25 : 0.25));
        steps[odd] =
            node_add(graph, node_scale(graph, 2, node_unary(graph, OP_FLOOR, pair)), odd ? NODE_ONE : NODE_ZERO);
    }
    return node_if(graph, is_not_negative(graph, node_unary(graph, OP_SIN, node_scale(graph, M_PI, a))), steps[0],
                   steps[1]);
}

/* Writes a function that jumps as an `if` whose branches are smooth across the jump. */
static Node expose_jump(Graph *graph, Node node) {
    const NodeInfo *info = node_info(graph, node);
    const Node *operands = info->operands, quarter = node_number(graph, M_PI / 2);
    switch (info->op) {
    case OP_SIGN:
        return node_if(graph, node_binary(graph, OP_LESS, NODE_ZERO, operands[0]), NODE_ONE,
                       node_if(graph, is_not_negative(graph, operands[0]), NODE_ZERO, node_number(graph, -1)));
    case OP_ATAN2:
        return node_if(
            graph, is_not_negative(graph, operands[0]),
            node_subtract(graph, quarter, node_binary(graph, OP_ATAN2, operands[1], operands[0])),
            node_subtract(graph, node_binary(graph, OP_ATAN2, operands[1], node_unary(graph, OP_NEGATE, operands[0])),
                          quarter));
    case OP_FLOOR:
        return expose_steps(graph, operands[0]);
    case OP_MOD:
        return node_subtract(
            graph, operands[0],
            node_multiply(graph, operands[1], expose_steps(graph, node_divide(graph, operands[0], operands[1]))));
    default:
        return node;
    }
}

static size_t add_level(Problem *problem, Node value) {
    PdecProgram *program = &problem->program;
    PdecLevel level = {.axis = PDEC_NONE, .position = PDEC_NONE, .polygon = PDEC_NONE};
    Node results[1 + PDEC_MAX_COORDINATES];
    results[0] = survey(problem, value, &level);
    const Node guarded = rewrite(problem->graph, results[0], guard_root);
    for (size_t i = 0; i < program->coordinate_count; i++)
        results[1 + i] = node_derive(problem->graph, guarded, node_leaf(problem->graph, OP_COORDINATE, i));
    find_plane(problem, results, &level);
    level.formula = problem_add_formula(problem, results, 1 + program->coordinate_count);
    return PDEC_PUSH(problem->arena, program->levels, program->level_count, level);
}

/* The same comparison with its sides swapped. */
static PdecConditionKind mirror(PdecConditionKind kind) {
    return (PdecConditionKind)(PDEC_ABOVE - kind);
}

/* A surface is one level, whichever way round it is written. */
static size_t compare_smooth(Problem *problem, PdecConditionKind kind, Node a, Node b) {
    size_t level = find_level(problem, node_subtract(problem->graph, b, a));
    if (level != PDEC_NONE)
        return add_condition(problem, (PdecCondition){mirror(kind), level, PDEC_NONE, PDEC_NONE});
    const Node value = node_subtract(problem->graph, a, b);
    level = find_level(problem, value);
    if (level == PDEC_NONE)
        level = add_level(problem, value);
    return add_condition(problem, (PdecCondition){kind, level, PDEC_NONE, PDEC_NONE});
}

/* Whether the node is a `min`, `max` or `abs` of the point, give or take a sign and constant addends. */
static bool is_extremum(const Graph *graph, Node node) {
    for (;;) {
        const NodeInfo *info = node_info(graph, node);
        if (info->op != OP_ADD && info->op != OP_SUBTRACT && info->op != OP_NEGATE)
            return (info->op == OP_MIN || info->op == OP_MAX || info->op == OP_ABS) && (info->reads & READS_COORDINATE);
        if (info->op == OP_NEGATE || !node_reads(graph, info->operands[1], READS_POINT))
            node = info->operands[0];
        else if (!node_reads(graph, info->operands[0], READS_POINT))
            node = info->operands[1];
        else
            return false;
    }
}

static size_t compare(Lowering *lowering, PdecConditionKind kind, Node a, Node b, size_t depth);
static size_t lower_logic(Lowering *lowering, Node condition);

/* Compares the larger of p and q with b, or the smaller. */
static size_t compare_extremum(Lowering *lowering, PdecConditionKind kind, bool is_max, const Node *pair, Node b,
                               size_t depth) {
    Problem *problem = lowering->problem;
    size_t sides[2];
    for (size_t i = 0; i < 2; i++) {
        sides[i] = compare(lowering, kind, pair[i], b, depth);
        if (kind == PDEC_ON)
            sides[i] = join(problem, PDEC_AND, sides[i],
                            compare(lowering, is_max ? PDEC_AT_MOST : PDEC_AT_LEAST, pair[1 - i], b, depth));
    }
    return join(problem, kind != PDEC_ON && (kind < PDEC_ON) == is_max ? PDEC_AND : PDEC_OR, sides[0], sides[1]);
}

/* An `if` on the point within a or b, whose condition holds no other; else NODE_ZERO. */
static Node find_branch(const Graph *graph, Node a, Node b) {
    Walk walk = walk_create(graph, (const Node[]){a, b}, 2, nullptr, nullptr);
    Node branch = NODE_ZERO;
    for (size_t i = walk.count; i-- > 0;) {
        const NodeInfo *info = node_info(graph, walk.nodes[i]);
        if (info->op == OP_IF && node_reads(graph, info->operands[0], READS_COORDINATE))
            branch = walk.nodes[i];
    }
    walk_destroy(&walk);
    return branch;
}

/* Where an `if` jumps, the wall between its branches is no zero of either, but one of its condition. */
static size_t compare_branches(Lowering *lowering, PdecConditionKind kind, Node a, Node b, size_t depth) {
    Problem *problem = lowering->problem;
    Graph *graph = lowering->graph;
    const Node branch = find_branch(graph, a, b);
    if (branch == NODE_ZERO)
        return compare_smooth(problem, kind, a, b);
    lowering->unfolded++;
    const Node *operands = node_info(graph, branch)->operands;
    const size_t taken = lower_logic(lowering, operands[0]);
    size_t sides[2] = {taken, join(problem, PDEC_NOT, taken, PDEC_NONE)};
    for (size_t i = 0; i < 2; i++)
        sides[i] = join(problem, PDEC_AND, sides[i],
                        compare(lowering, kind, node_substitute(graph, a, &branch, &operands[1 + i], 1),
                                node_substitute(graph, b, &branch, &operands[1 + i], 1), depth));
    return join(problem, PDEC_OR, sides[0], sides[1]);
}

/* Turns `min`, `max` and `abs` into logic, so that each side of a square and each of several holes is a smooth level
 * of its own, with its own share of the points. */
static size_t compare(Lowering *lowering, PdecConditionKind kind, Node a, Node b, size_t depth) {
    Graph *graph = lowering->graph;
    if (depth++ > MAX_DEPTH || lowering->unfolded > MAX_UNFOLDED)
        return compare_smooth(lowering->problem, kind, a, b);
    if (!is_extremum(graph, a))
        return is_extremum(graph, b) ? compare(lowering, mirror(kind), b, a, depth)
                                     : compare_branches(lowering, kind, a, b, depth);
    lowering->unfolded++;
    const NodeInfo *info = node_info(graph, a);
    const Node p = info->operands[0];
    if (info->op == OP_NEGATE)
        return compare(lowering, mirror(kind), p, node_unary(graph, OP_NEGATE, b), depth);
    if (info->op == OP_ABS)
        return compare_extremum(lowering, kind, true, (const Node[]){p, node_unary(graph, OP_NEGATE, p)}, b, depth);
    if (info->op == OP_MIN || info->op == OP_MAX)
        return compare_extremum(lowering, kind, info->op == OP_MAX, info->operands, b, depth);
    const Node q = info->operands[1];
    if (node_reads(graph, p, READS_POINT))
        return compare(lowering, kind, p, node_binary(graph, info->op == OP_ADD ? OP_SUBTRACT : OP_ADD, b, q), depth);
    return info->op == OP_ADD ? compare(lowering, kind, q, node_subtract(graph, b, p), depth)
                              : compare(lowering, mirror(kind), q, node_subtract(graph, p, b), depth);
}

static size_t lower(Lowering *lowering, const Walk *walk, const size_t *lowered, Node node) {
    const NodeInfo *info = node_info(lowering->graph, node);
    const Node *operands = info->operands;
    switch (info->op) {
    case OP_LESS:
        return compare(lowering, PDEC_BELOW, operands[0], operands[1], 0);
    case OP_AT_MOST:
        return compare(lowering, PDEC_AT_MOST, operands[0], operands[1], 0);
    case OP_EQUAL:
        return compare(lowering, PDEC_ON, operands[0], operands[1], 0);
    case OP_NOT:
        return join(lowering->problem, PDEC_NOT, lowered[walk_find(walk, operands[0])], PDEC_NONE);
    case OP_AND:
    case OP_OR:
        return join(lowering->problem, info->op == OP_AND ? PDEC_AND : PDEC_OR, lowered[walk_find(walk, operands[0])],
                    lowered[walk_find(walk, operands[1])]);
    default: /* worth 0 or 1, as a condition that has been folded is */
        return compare_smooth(lowering->problem, PDEC_ABOVE, node, node_number(lowering->graph, 0.5));
    }
}

static size_t lower_logic(Lowering *lowering, Node condition) {
    Walk walk = walk_logic(lowering->graph, condition);
    size_t *lowered = PDEC_NEW(size_t, walk.count);
    for (size_t i = 0; i < walk.count; i++)
        lowered[i] = lower(lowering, &walk, lowered, walk.nodes[i]);
    const size_t root = lowered[walk.count - 1];
    free(lowered);
    walk_destroy(&walk);
    return root;
}

size_t levels_add_condition(Problem *problem, Node condition) {
    if (condition == NODE_ONE)
        return PDEC_NONE;
    return lower_logic(&(Lowering){problem, problem->graph, 0}, rewrite(problem->graph, condition, expose_jump));
}
