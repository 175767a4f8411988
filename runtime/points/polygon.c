#include "points/polygon.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEAF_EDGES = 4
};

/* The edges from `first` to before `last`, and their place in the tree. */
typedef struct {
    size_t node, first, last;
} Run;

static Run half(Run run, size_t which) {
    const size_t middle = (run.first + run.last) / 2;
    return (Run){2 * run.node + which, which ? middle : run.first, which ? run.last : middle};
}

static bool is_leaf(Run run) {
    return run.last - run.first <= LEAF_EDGES;
}

static void enclose(const PdecPolygon *polygon, Run run) {
    PdecEdgeBounds *bounds = &polygon->bounds[run.node];
    *bounds = (PdecEdgeBounds){{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    for (size_t i = run.first; i <= run.last; i++)
        for (size_t j = 0; j < 2; j++) {
            bounds->low[j] = fmin(bounds->low[j], polygon->vertices[i][j]);
            bounds->high[j] = fmax(bounds->high[j], polygon->vertices[i][j]);
        }
    for (size_t which = 0; which < 2 && !is_leaf(run); which++)
        enclose(polygon, half(run, which));
}

/* Positive where c is left of the line from a to b. */
static double turn(const double *a, const double *b, const double *c) {
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
}

static bool straddles(const double *a, const double *b, const double *c, const double *d) {
    const double first = turn(a, b, c), second = turn(a, b, d);
    return (first <= 0 && second >= 0) || (first >= 0 && second <= 0);
}

static bool overlaps(const double *a, const double *b, const double *c, const double *d) {
    for (size_t j = 0; j < 2; j++)
        if (fmax(a[j], b[j]) < fmin(c[j], d[j]) || fmin(a[j], b[j]) > fmax(c[j], d[j]))
            return false;
    return true;
}

/* Whether the edge meets one of the run that is not its neighbour. */
static bool meets(const PdecPolygon *polygon, size_t edge, Run run) {
    const double *a = polygon->vertices[edge], *b = polygon->vertices[edge + 1];
    if (!overlaps(a, b, polygon->bounds[run.node].low, polygon->bounds[run.node].high))
        return false;
    if (!is_leaf(run))
        return meets(polygon, edge, half(run, 0)) || meets(polygon, edge, half(run, 1));
    for (size_t i = pdec_max(run.first, edge + 2); i < run.last && i + 1 < edge + polygon->count; i++) {
        const double *c = polygon->vertices[i], *d = polygon->vertices[i + 1];
        if (overlaps(a, b, c, d) && straddles(a, b, c, d) && straddles(c, d, a, b))
            return true;
    }
    return false;
}

static bool coincide(const double *a, const double *b) {
    return hypot(a[0] - b[0], a[1] - b[1]) <= 1e-15 * hypot(a[0], a[1]);
}

/* Drops repeated vertices and turns the rest anticlockwise. Returns twice the area. */
static double tidy(PdecPolygon *polygon) {
    double (*vertices)[2] = polygon->vertices;
    size_t count = 1;
    for (size_t i = 1; i < polygon->count; i++)
        if (!coincide(vertices[i], vertices[count - 1]))
            memmove(vertices[count++], vertices[i], sizeof *vertices);
    count -= count > 1 && coincide(vertices[count - 1], vertices[0]);
    polygon->count = count;
    memcpy(vertices[count], vertices[0], sizeof *vertices);
    double area = 0;
    for (size_t i = 1; i < count; i++)
        area += turn(vertices[0], vertices[i], vertices[i + 1]);
    for (size_t i = 1; area < 0 && i < count - i; i++)
        for (size_t j = 0; j < 2; j++) {
            const double kept = vertices[i][j];
            vertices[i][j] = vertices[count - i][j];
            vertices[count - i][j] = kept;
        }
    return fabs(area);
}

static bool finish(PdecPolygon *polygon, PdecMessage message, PdecDiagnostics *diagnostics) {
    const double area = tidy(polygon);
    const Run all = {1, 0, polygon->count};
    polygon->bounds = PDEC_NEW(PdecEdgeBounds, polygon->count + 2);
    enclose(polygon, all);
    message.help = "list at least three vertices, in order round the outline; make a hole with a second polygon";
    for (size_t i = 0; i < polygon->count; i++)
        if (meets(polygon, i, all)) {
            pdec_report(diagnostics, message, "the polygon's edge between (%g, %g) and (%g, %g) meets another",
                        polygon->vertices[i][0], polygon->vertices[i][1], polygon->vertices[i + 1][0],
                        polygon->vertices[i + 1][1]);
            return false;
        }
    if (!(area > 0))
        pdec_report(diagnostics, message, "the polygon encloses no area");
    return area > 0;
}

static bool read_vertices(const PdecInstance *instance, const PdecTable *table, PdecPolygon *polygon,
                          PdecDiagnostics *diagnostics) {
    const char *names[2] = {"x", "y"};
    for (size_t i = 0, found = 0; i < instance->program->coordinate_count && found < 2; i++)
        if (instance->program->coordinates[i].role == PDEC_SPACE)
            names[found++] = instance->program->coordinates[i].name;
    PdecColumns columns;
    if (!pdec_table_read(table, (PdecQuery){names, 2, PDEC_BY_NAME_OR_ORDER, true}, &columns, diagnostics))
        return false;
    polygon->vertices = pdec_allocate(columns.row_count + 1, sizeof *polygon->vertices);
    for (; polygon->count < columns.row_count; polygon->count++) {
        double *vertex = polygon->vertices[polygon->count];
        vertex[0] = columns.values[polygon->count];
        vertex[1] = columns.values[columns.stride + polygon->count];
        if (isnan(vertex[0]) || isnan(vertex[1])) {
            pdec_report(diagnostics,
                        pdec_table_message(table, columns.offsets[polygon->count], "fill it in, or remove the row"),
                        "this vertex lacks a coordinate");
            break;
        }
    }
    const bool is_whole = polygon->count == columns.row_count;
    pdec_columns_destroy(&columns);
    return is_whole;
}

PdecPolygon *pdec_polygon_read(const PdecInstance *instance, const PdecExternal *external,
                               PdecDiagnostics *diagnostics) {
    PdecPolygon *polygon = PDEC_NEW(PdecPolygon, 1);
    if (external->file == PDEC_NONE) {
        polygon->count = external->vertex_count;
        polygon->vertices = pdec_allocate(polygon->count + 2, sizeof *polygon->vertices);
        for (size_t i = 0; i < 2 * polygon->count; i++)
            polygon->vertices[i / 2][i % 2] = pdec_scalar(instance, external->vertices[i]);
    }
    const PdecMessage message = {.file = pdec_program_text(instance->program), .span = external->span};
    if ((polygon->vertices || read_vertices(instance, instance->tables[external->file], polygon, diagnostics)) &&
        finish(polygon, message, diagnostics))
        return polygon;
    pdec_polygon_destroy(polygon);
    return nullptr;
}

void pdec_polygon_destroy(PdecPolygon *polygon) {
    if (!polygon)
        return;
    free(polygon->vertices);
    free(polygon->bounds);
    free(polygon);
}

typedef struct {
    double square; /* of the distance */
    size_t edge;
    double along; /* from 0 to 1 */
} Nearest;

static double clamp(double value, double low, double high) {
    return value < low ? low : value > high ? high : value;
}

static double square_to_bounds(const PdecEdgeBounds *bounds, const double *point) {
    const double dx = point[0] - clamp(point[0], bounds->low[0], bounds->high[0]);
    const double dy = point[1] - clamp(point[1], bounds->low[1], bounds->high[1]);
    return dx * dx + dy * dy;
}

static void search(const PdecPolygon *polygon, const double *point, Run run, Nearest *nearest) {
    if (!is_leaf(run)) {
        const double squares[2] = {square_to_bounds(&polygon->bounds[2 * run.node], point),
                                   square_to_bounds(&polygon->bounds[2 * run.node + 1], point)};
        for (size_t i = 0, which = squares[1] < squares[0]; i < 2; i++, which = !which)
            if (squares[which] < nearest->square)
                search(polygon, point, half(run, which), nearest);
        return;
    }
    for (size_t i = run.first; i < run.last; i++) {
        const double *a = polygon->vertices[i], *b = polygon->vertices[i + 1];
        const double ex = b[0] - a[0], ey = b[1] - a[1], px = point[0] - a[0], py = point[1] - a[1];
        const double along = clamp((px * ex + py * ey) / (ex * ex + ey * ey), 0, 1);
        const double dx = px - along * ex, dy = py - along * ey;
        if (dx * dx + dy * dy < nearest->square)
            *nearest = (Nearest){dx * dx + dy * dy, i, along};
    }
}

static void add_normal(const PdecPolygon *polygon, size_t edge, double *normal) {
    const double *a = polygon->vertices[edge], *b = polygon->vertices[edge + 1];
    const double ex = b[0] - a[0], ey = b[1] - a[1], length = sqrt(ex * ex + ey * ey);
    normal[0] += ey / length;
    normal[1] -= ex / length;
}

/* A derivative of sqrt(x^2 + y^2), from the Taylor series whose square is x^2 + y^2. */
static double radius_derivative(double x, double y, size_t by_x, size_t by_y) {
    const double squares[3][3] = {{0, 2 * y, 1}, {2 * x, 0, 0}, {1, 0, 0}};
    double series[PDEC_MAX_ORDER + 1][PDEC_MAX_ORDER + 1], factorials = 1;
    series[0][0] = sqrt(x * x + y * y);
    for (size_t i = 0; i <= by_x; i++)
        for (size_t j = !i; j <= by_y; j++) {
            double rest = i < 3 && j < 3 ? squares[i][j] : 0;
            for (size_t k = 0; k <= i; k++)
                for (size_t l = !k; l <= j && k + l < i + j; l++)
                    rest -= series[k][l] * series[i - k][j - l];
            series[i][j] = rest / (2 * series[0][0]);
        }
    for (size_t i = 2; i <= by_x || i <= by_y; i++)
        factorials *= (i <= by_x ? (double)i : 1) * (i <= by_y ? (double)i : 1);
    return factorials * series[by_x][by_y];
}

double pdec_polygon_evaluate(const PdecPolygon *polygon, const PdecPartial *partial, const double *point) {
    Nearest nearest = {INFINITY, 0, 0.5};
    search(polygon, point, (Run){1, 0, polygon->count}, &nearest);
    const size_t vertex = (nearest.edge + (nearest.along == 1)) % polygon->count;
    const double x = point[0] - polygon->vertices[vertex][0], y = point[1] - polygon->vertices[vertex][1];
    double normal[2] = {0, 0};
    add_normal(polygon, vertex, normal);
    if ((nearest.along == 0 || nearest.along == 1) && (x != 0 || y != 0)) {
        add_normal(polygon, (vertex + polygon->count - 1) % polygon->count, normal);
        size_t by_y = 0;
        for (size_t i = 0; i < partial->order; i++)
            by_y += partial->axes[i];
        return (x * normal[0] + y * normal[1] < 0 ? -1 : 1) * radius_derivative(x, y, partial->order - by_y, by_y);
    }
    if (partial->order)
        return partial->order == 1 ? normal[partial->axes[0]] : 0;
    return x * normal[0] + y * normal[1];
}
