#include "model/locate.h"

#include "model/axes.h"
#include "model/constant.h"
#include "model/coordinate.h"
#include "model/place.h"
#include "model/value.h"
#include "symbolic/walk.h"

#include <math.h>
#include <string.h>

/* The relation's calls, led by those that the statement spells out, in its order. Some come twice. */
static Nodes calls_of(Checker *checker, Relation relation) {
    Node *sides = PDEC_MAKE(checker->arena, Node, 2 * relation.count), *calls = nullptr;
    memcpy(sides, relation.left, relation.count * sizeof(Node));
    memcpy(sides + relation.count, relation.right, relation.count * sizeof(Node));
    Walk walk = walk_leaves(checker->graph, sides, 2 * relation.count, READS_NETWORK);
    size_t count = 0;
    for (size_t i = checker->first_origin; i < checker->origin_count; i++)
        if (walk_find(&walk, checker->origins[i].node) != PDEC_NONE)
            PDEC_PUSH(checker->arena, calls, count, checker->origins[i].node);
    for (size_t i = 0; i < walk.count; i++)
        PDEC_PUSH(checker->arena, calls, count, walk.nodes[i]);
    walk_destroy(&walk);
    return (Nodes){calls, count};
}

/* What the calls give as the argument for a coordinate. */
static Nodes arguments_for(Checker *checker, Nodes calls, size_t coordinate) {
    Node *arguments = nullptr;
    size_t count = 0;
    for (size_t i = 0; i < calls.count; i++) {
        const NodeInfo *call = node_info(checker->graph, calls.nodes[i]);
        for (size_t k = 0; k < call->arity; k++)
            if (problem_call_coordinate(checker->problem, call, k) == coordinate)
                PDEC_PUSH(checker->arena, arguments, count, call->operands[k]);
    }
    return (Nodes){arguments, count};
}

static bool are_pinned(const Graph *graph, Nodes arguments) {
    for (size_t i = 0; i < arguments.count; i++)
        if (!node_is_constant(graph, arguments.nodes[i]))
            return false;
    return arguments.count > 0;
}

static bool is_at_one_time(PdecRegion region) {
    return region == PDEC_FIRST_TIME || region == PDEC_LAST_TIME;
}

static Node time_of(const Checker *checker, PdecRegion region) {
    return (region == PDEC_FIRST_TIME ? problem_low : problem_high)(checker->problem, coordinate_of_time(checker));
}

static bool check_pinned_time(Checker *checker, const Statement *statement, PdecRegion region, Nodes pins) {
    const size_t time = coordinate_of_time(checker);
    const double wanted = constant_peek(checker, time_of(checker, region));
    const double tolerance = 2e-9 * constant_peek(checker, problem_half_range(checker->problem, time));
    for (size_t i = 0; i < pins.count; i++)
        if (fabs(constant_peek(checker, pins.nodes[i]) - wanted) <= tolerance)
            return true;
    const char *name = checker->program->coordinates[time].name;
    checker_fail(checker, statement->body.items[0], "a condition at another time is a `constraint`",
                 "`%s` holds at %s = %g, but this pins `%s` to %g", statement->whole->text, name, wanted, name,
                 constant_peek(checker, pins.nodes[0]));
    return false;
}

/* The calls within an integral over space are calls of the term too. */
static Axes axes_of_integrals(const Checker *checker, Relation relation) {
    Axes axes = {};
    for (size_t side = 0; side < 2; side++) {
        Walk leaves =
            walk_leaves(checker->graph, side ? relation.right : relation.left, relation.count, READS_INTEGRAL);
        axes_add(checker, &axes, leaves.nodes, leaves.count);
        walk_destroy(&leaves);
    }
    return axes;
}

static bool stops_at_once(const void *, Node) {
    return true;
}

/* The term sits at the first pin, and speaks for all of them: `u(0, t) = u(1, t)` covers both ends. */
static bool apply_pins(Checker *checker, const Statement *statement, Relation relation, Location *location) {
    const Nodes calls = calls_of(checker, relation);
    const Axes unpinned = axes_of_integrals(checker, relation);
    Graph *graph = checker->graph;
    const PdecRegion region = location->place.region;
    for (size_t c = 0; c < checker->program->coordinate_count; c++) {
        const Nodes pins = arguments_for(checker, calls, c);
        if (!are_pinned(graph, pins) || unpinned.has[c])
            continue;
        if (is_at_one_time(region) && c == coordinate_of_time(checker)) {
            if (!check_pinned_time(checker, statement, region, pins))
                return false;
            continue;
        }
        const Node coordinate = node_leaf(graph, OP_COORDINATE, c);
        Node at_any = NODE_ZERO;
        Walk distinct = walk_create(graph, pins.nodes, pins.count, stops_at_once, nullptr);
        for (size_t i = 0; i < distinct.count; i++)
            at_any = node_binary(graph, OP_OR, at_any, node_binary(graph, OP_EQUAL, coordinate, distinct.nodes[i]));
        walk_destroy(&distinct);
        location->covers = node_binary(graph, OP_AND, location->covers, at_any);
        location->draft.where =
            node_binary(graph, OP_AND, location->draft.where, node_binary(graph, OP_EQUAL, coordinate, pins.nodes[0]));
    }
    return true;
}

static void replace(Location *location, Node from, Node to) {
    location->from[location->replacement_count] = from;
    location->to[location->replacement_count++] = to;
}

/* A column that is passed as a coordinate, as in `h("Easting", "Northing")`, gives the rows that coordinate. */
static void name_columns(Checker *checker, Nodes calls, Location *location, const char **columns) {
    for (size_t c = 0; c < checker->program->coordinate_count; c++) {
        const Nodes arguments = arguments_for(checker, calls, c);
        const Node coordinate = node_leaf(checker->graph, OP_COORDINATE, c);
        bool is_own = false;
        for (size_t i = 0; i < arguments.count; i++)
            is_own |= arguments.nodes[i] == coordinate;
        if (is_own || arguments.count == 0)
            continue;
        const NodeInfo *first = node_info(checker->graph, arguments.nodes[0]);
        if (first->op == OP_INPUT && checker->program->inputs[first->index].kind == PDEC_COLUMN) {
            columns[c] = checker->program->inputs[first->index].column;
            replace(location, arguments.nodes[0], coordinate);
        }
    }
}

Node location_apply(Checker *checker, const Location *location, Node node) {
    return node_substitute(checker->graph, node, location->from, location->to, location->replacement_count);
}

static void span_relation(Checker *checker, Relation relation, Location *location) {
    location->draft.where = location_apply(checker, location, location->draft.where);
    axes_add(checker, &location->draft.axes, &location->draft.where, 1);
    for (size_t i = 0; i < relation.count; i++) {
        const Node sides[] = {location_apply(checker, location, relation.left[i]),
                              location_apply(checker, location, relation.right[i])};
        axes_add(checker, &location->draft.axes, sides, 2);
    }
}

static void locate_in_table(Checker *checker, const Statement *statement, Relation sketch, Location *location) {
    const PdecProgram *program = checker->program;
    const char **columns = PDEC_MAKE(checker->problem->arena, const char *, PDEC_MAX_COORDINATES);
    name_columns(checker, calls_of(checker, sketch), location, columns);
    const size_t time = coordinate_of_time(checker);
    if (is_at_one_time(location->place.region) && !columns[time])
        replace(location, node_leaf(checker->graph, OP_COORDINATE, time), time_of(checker, location->place.region));
    span_relation(checker, sketch, location);
    for (size_t c = 0; c < program->coordinate_count; c++) {
        location->draft.axes.has[c] |=
            location->place.region == PDEC_BOUNDARY && program->coordinates[c].role == PDEC_SPACE;
        if (location->draft.axes.has[c] && !columns[c])
            columns[c] = program->coordinates[c].name;
    }
    location->place.file = checker_add_file(checker, statement->from);
    location->place.columns = columns;
}

static PdecRegion region_of(PdecTermKind kind) {
    static const PdecRegion regions[PDEC_REFERENCE + 1] = {
        [PDEC_INITIAL] = PDEC_FIRST_TIME, [PDEC_FINAL] = PDEC_LAST_TIME, [PDEC_BOUNDARY_TERM] = PDEC_BOUNDARY};
    return regions[kind];
}

static bool check_region(Checker *checker, const Statement *statement, PdecRegion region) {
    const Expr *whole = statement->whole;
    if (is_at_one_time(region) && coordinate_of_time(checker) == PDEC_NONE)
        checker_fail(checker, whole, "declare `time t in [0, 1]`; a condition at one end of space is a `boundary`",
                     "`%s` needs a time coordinate", whole->text);
    else if (region == PDEC_BOUNDARY && !domain_has_boundary(checker))
        checker_fail(
            checker, whole,
            "a `periodic` coordinate has none and needs no condition; the ends of time take `initial` and `final`",
            "this problem has no boundary in space");
    else if (statement->otherwise && (region != PDEC_BOUNDARY || statement->where))
        checker_fail(checker, statement->otherwise, "write the condition out after `where`",
                     "`otherwise` is for a `boundary` term, in place of `where`");
    else if (statement->otherwise && checker->covered == NODE_ONE)
        checker_fail(checker, statement->otherwise, "give the earlier `boundary` term a `where`",
                     "no part of the boundary is left for `otherwise`");
    else
        return true;
    return false;
}

static Value stated_condition(Checker *checker, const Statement *statement) {
    if (!statement->where)
        return value_condition(checker,
                               statement->otherwise ? node_unary(checker->graph, OP_NOT, checker->covered) : NODE_ONE);
    const Value where = place_condition(checker, statement->where, statement->from);
    if (where.kind && where.nodes[0] == NODE_ZERO)
        return checker_fail(checker, statement->where, "write a condition on the coordinates", "this never holds");
    return where;
}

bool term_locate(Checker *checker, const Statement *statement, Relation sketch, Location *location) {
    const PdecRegion region = region_of((PdecTermKind)statement->keyword);
    const Value where = stated_condition(checker, statement);
    if (!check_region(checker, statement, region) || !where.kind || sketch.count == 0)
        return false;
    *location = (Location){.place = place_without_table(region, statement->whole->span),
                           .draft.where = where.nodes[0],
                           .stated = where.nodes[0],
                           .covers = statement->otherwise ? NODE_ONE : where.nodes[0]};
    if (statement->from) {
        locate_in_table(checker, statement, sketch, location);
        return true;
    }
    if (!apply_pins(checker, statement, sketch, location))
        return false;
    span_relation(checker, sketch, location);
    if (is_at_one_time(region))
        location->draft.axes.has[coordinate_of_time(checker)] = true;
    return true;
}
