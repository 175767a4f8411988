/* Fields and polygons, written out. Look-ups find the cell or the edge, and have no derivative. Within it the function
 * is a formula of the point, which the differentiator takes from there. */
#include "points/externals.h"
#include "results/export/lower.h"

#include <math.h>

static Node look_up(Lowering *lowering, const double *table, size_t count, Node position) {
    const size_t operand = lower_node(lowering, position);
    const size_t index = lower_table(lowering, (TapeTable){table, 1, count, .stride = count});
    return lower_name(lowering, lower_step(lowering, (Step){STEP_LOOKUP, 1, &operand, 1, .index = index}));
}

static Node rank_in(Lowering *lowering, const double *table, size_t count, Node value) {
    if (count == 0)
        return NODE_ZERO;
    const size_t operand = lower_node(lowering, value);
    const size_t index = lower_table(lowering, (TapeTable){table, 1, count, .stride = count});
    return lower_name(lowering, lower_step(lowering, (Step){STEP_RANK, 1, &operand, 1, .index = index}));
}

static Node plus(Graph *graph, Node a, double number) {
    return node_add(graph, a, node_number(graph, number));
}

static Node clamp(Graph *graph, Node value, double low, double high) {
    const Node least = node_number(graph, low), most = node_number(graph, high);
    return node_if(graph, node_binary(graph, OP_LESS, value, least), least,
                   node_if(graph, node_binary(graph, OP_LESS, most, value), most, value));
}

/* ---- Fields ---- */

typedef struct {
    Node node;          /* the number of the cell's lower node along the axis */
    Node weights[2][2]; /* of the [lower, upper] node's [value, slope] */
} Cell;

/* As in points/field.c: a point beyond the grid wraps around or rests on the edge, and keeps its slopes there if it is
 * beyond by rounding alone. */
static Node onto_grid(Lowering *lowering, const PdecFieldAxis *axis, Node x) {
    Graph *g = lowering->graph;
    const double low = axis->nodes[0], high = axis->nodes[axis->count - 1], slack = PDEC_ROUNDING * (high - low);
    if (axis->period > 0) {
        const Node wrapped = plus(g, node_binary(g, OP_MOD, plus(g, x, -low), node_number(g, axis->period)), low);
        x = node_if(g, node_binary(g, OP_EQUAL, clamp(g, x, low - slack, high + slack), x), x, wrapped);
    }
    const Node edge = clamp(g, x, low, high);
    const Node excess = lower_name(lowering, lower_node(lowering, node_subtract(g, x, edge)));
    const Node is_near = node_binary(g, OP_AT_MOST, node_unary(g, OP_ABS, excess), node_number(g, slack));
    return node_if(g, is_near, node_subtract(g, x, excess), edge);
}

static Cell find_cell(Lowering *lowering, const PdecField *field, const PdecFieldAxis *axis, Node coordinate) {
    Graph *g = lowering->graph;
    const Node x = onto_grid(lowering, axis, coordinate);
    if (field->interpolation == PDEC_STEP)
        return (Cell){rank_in(lowering, axis->nodes + 1, axis->count - 1, x), {{NODE_ONE}}};
    const Node node = rank_in(lowering, axis->nodes + 1, axis->count - 2, x);
    const Node start = look_up(lowering, axis->nodes, axis->count, node);
    const Node size = node_subtract(g, look_up(lowering, axis->nodes, axis->count, plus(g, node, 1)), start);
    const Node s = node_divide(g, node_subtract(g, x, start), size), r = node_subtract(g, NODE_ONE, s);
    if (field->interpolation == PDEC_LINEAR)
        return (Cell){node, {{r}, {s}}};
    const Node rise = node_multiply(g, node_multiply(g, s, s), plus(g, node_scale(g, 2, r), 1));
    const Node bump = node_multiply(g, size, node_multiply(g, s, r));
    return (Cell){node,
                  {{node_subtract(g, NODE_ONE, rise), node_multiply(g, bump, r)},
                   {rise, node_scale(g, -1, node_multiply(g, bump, s))}}};
}

static Node field_formula(Lowering *lowering, const PdecField *field, const Node *point) {
    Graph *g = lowering->graph;
    const size_t axes = field->axis_count, corners = (size_t)1 << axes;
    const size_t sets = field->interpolation == PDEC_STEP || field->interpolation == PDEC_LINEAR ? 1 : corners;
    Cell cells[PDEC_MAX_FIELD_AXES];
    Node origin = NODE_ZERO, sum = NODE_ZERO;
    for (size_t a = 0; a < axes; a++) {
        cells[a] = find_cell(lowering, field, &field->axes[a], point[a]);
        origin = node_add(g, origin, node_scale(g, (double)field->axes[a].stride, cells[a].node));
    }
    for (size_t term = 0; term < corners * sets; term++) {
        const size_t corner = term % corners, set = term / corners;
        size_t offset = set * field->node_count;
        Node weight = NODE_ONE;
        for (size_t a = 0; a < axes; a++) {
            weight = node_multiply(g, weight, cells[a].weights[corner >> a & 1][set >> a & 1]);
            offset += (corner >> a & 1) * field->axes[a].stride;
        }
        if (weight == NODE_ZERO)
            continue;
        const Node entry = look_up(lowering, field->data, sets * field->node_count, plus(g, origin, (double)offset));
        sum = node_add(g, sum, node_multiply(g, weight, entry));
    }
    return sum;
}

/* ---- Polygons ---- */

typedef struct {
    Node x, y;
} Pair;

static Pair minus(Graph *g, Pair a, Pair b) {
    return (Pair){node_subtract(g, a.x, b.x), node_subtract(g, a.y, b.y)};
}

static Node dot(Graph *g, Pair a, Pair b) {
    return node_add(g, node_multiply(g, a.x, b.x), node_multiply(g, a.y, b.y));
}

static Node cross(Graph *g, Pair a, Pair b) {
    return node_subtract(g, node_multiply(g, a.x, b.y), node_multiply(g, a.y, b.x));
}

static Pair vertex_of(Graph *g, const PdecPolygon *polygon, size_t index) {
    return (Pair){node_number(g, polygon->vertices[index][0]), node_number(g, polygon->vertices[index][1])};
}

static Node nearest_edge(Graph *g, const PdecPolygon *polygon, Pair point) {
    Node nearest = NODE_ZERO, least = NODE_ZERO;
    for (size_t e = 0; e < polygon->count; e++) {
        const Pair start = vertex_of(g, polygon, e), edge = minus(g, vertex_of(g, polygon, e + 1), start);
        const Pair offset = minus(g, point, start);
        const Node along = clamp(g, node_divide(g, dot(g, offset, edge), dot(g, edge, edge)), 0, 1);
        const Pair gap = minus(g, offset, (Pair){node_multiply(g, along, edge.x), node_multiply(g, along, edge.y)});
        const Node square = dot(g, gap, gap), is_nearer = e ? node_binary(g, OP_LESS, square, least) : NODE_ONE;
        nearest = node_if(g, is_nearer, node_number(g, (double)e), nearest);
        least = node_if(g, is_nearer, square, least);
    }
    return nearest;
}

/* For each vertex, the sign of the points nearest to it: they lie outside a convex corner, and inside a reflex one. */
static const double *corner_signs(PdecArena *arena, const PdecPolygon *polygon) {
    double *signs = PDEC_MAKE(arena, double, polygon->count + 1);
    for (size_t v = 0; v <= polygon->count; v++) {
        const double *before = polygon->vertices[v ? v - 1 : polygon->count - 1], *here = polygon->vertices[v];
        const double *after = polygon->vertices[v % polygon->count + 1];
        signs[v] =
            copysign(1, (here[0] - before[0]) * (after[1] - here[1]) - (here[1] - before[1]) * (after[0] - here[0]));
    }
    return signs;
}

static Node polygon_formula(Lowering *lowering, const PdecPolygon *polygon, Pair point) {
    Graph *g = lowering->graph;
    const double *table = polygon->vertices[0], *signs = corner_signs(lowering->tape->arena, polygon);
    const size_t count = polygon->count + 1;
    const Node nearest = nearest_edge(g, polygon, point);
    Pair ends[2];
    Node from_corner[2];
    for (int end = 0; end < 2; end++) {
        const Node vertex = plus(g, nearest, end), position = node_scale(g, 2, vertex);
        ends[end].x = look_up(lowering, table, 2 * count, position);
        ends[end].y = look_up(lowering, table, 2 * count, plus(g, position, 1));
        const Pair gap = minus(g, point, ends[end]);
        const Node sign = look_up(lowering, signs, count, vertex);
        from_corner[end] = node_multiply(g, sign, node_unary(g, OP_SQRT, dot(g, gap, gap)));
    }
    const Pair edge = minus(g, ends[1], ends[0]), offset = minus(g, point, ends[0]);
    const Node along = dot(g, offset, edge), square = dot(g, edge, edge);
    const Node from_edge = node_divide(g, cross(g, offset, edge), node_unary(g, OP_SQRT, square));
    return node_if(g, node_binary(g, OP_LESS, along, NODE_ZERO), from_corner[0],
                   node_if(g, node_binary(g, OP_LESS, square, along), from_corner[1], from_edge));
}

/* The roots of `kle` are functions of constants alone. */
static size_t lower_constant_call(Lowering *lowering, const NodeInfo *call) {
    const PdecContext *context = &lowering->tape->solution->instance->context;
    double *arguments = PDEC_MAKE(lowering->tape->arena, double, call->arity), value = 0;
    for (size_t a = 0; a < call->arity; a++) {
        const size_t step = lower_node(lowering, call->operands[a]);
        arguments[a] = lowering->tape->steps[step].number;
    }
    context->call(context->externals, call->index, &call->partial, arguments, &value, 1);
    return lower_node(lowering, node_number(lowering->graph, value));
}

size_t lower_external_call(Lowering *lowering, const NodeInfo *call) {
    const PdecExternals *externals = lowering->tape->solution->instance->context.externals;
    if (externals->instance->program->externals[call->index].kind == PDEC_KLE)
        return lower_constant_call(lowering, call);
    Node point[PDEC_MAX_FIELD_AXES] = {};
    for (size_t a = 0; a < call->arity; a++)
        point[a] = lower_name(lowering, lower_node(lowering, call->operands[a]));
    const PdecField *field = externals->fields[call->index];
    const Node formula = field
                             ? field_formula(lowering, field, point)
                             : polygon_formula(lowering, externals->polygons[call->index], (Pair){point[0], point[1]});
    return lower_node(lowering, lower_apply(lowering->graph, formula, point, call));
}
