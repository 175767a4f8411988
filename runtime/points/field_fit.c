/* The derivatives at a field's nodes. */
#include "points/field.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

/* One line of the grid. */
typedef struct {
    size_t count;     /* of intervals */
    double *widths;   /* of the intervals */
    double *secants;  /* likewise */
    double *slopes;   /* at the nodes */
    double *diagonal; /* scratch */
    bool is_closed;   /* its ends are one period apart, with one value */
} Line;

/* The slope of the parabola through three nodes: at the middle one, or at the end of interval a. */
static double middle_slope(const Line *line, size_t a, size_t b) {
    const double *h = line->widths, *d = line->secants;
    return (h[b] * d[a] + h[a] * d[b]) / (h[a] + h[b]);
}

static double end_slope(const Line *line, size_t a, size_t b) {
    return 2 * line->secants[a] - middle_slope(line, a, b);
}

/* Fritsch and Carlson's bound, within which a cubic piece is monotone. */
static double limit(double slope, double left, double right) {
    return slope * left > 0 && slope * right > 0 ? copysign(fmin(fabs(slope), 3 * fmin(fabs(left), fabs(right))), slope)
                                                 : 0;
}

static void fit_parabolas(const Line *line, bool is_monotone) {
    const size_t n = line->count;
    for (size_t i = 0; i <= n; i++) {
        const bool is_end = !line->is_closed && (i == 0 || i == n);
        const size_t a = is_end ? (i ? n - 1 : 0) : (i ? i : n) - 1;
        const size_t b = is_end ? (i ? n - 2 : 1) : (i < n ? i : 0);
        const double slope = is_end ? end_slope(line, a, b) : middle_slope(line, a, b);
        line->slopes[i] = is_monotone ? limit(slope, line->secants[a], line->secants[is_end ? a : b]) : slope;
    }
}

static double not_a_knot(const Line *line, size_t a, size_t b) {
    const double *h = line->widths, *d = line->secants;
    return (h[b] * (3 * h[a] + 2 * h[b]) * d[a] + h[a] * h[a] * d[b]) / (h[a] + h[b]);
}

/* The not-a-knot spline, which is exact for cubics: a tridiagonal system. */
static void fit_spline(const Line *line) {
    const size_t n = line->count;
    const double *h = line->widths, *d = line->secants;
    double *m = line->slopes, *diagonal = line->diagonal;
    diagonal[0] = h[1];
    m[0] = not_a_knot(line, 0, 1);
    for (size_t i = 1; i <= n; i++) {
        const double factor = (i < n ? h[i] : h[n - 1] + h[n - 2]) / diagonal[i - 1];
        diagonal[i] = (i < n ? 2 * (h[i - 1] + h[i]) : h[n - 2]) - factor * (i == 1 ? h[0] + h[1] : h[i - 2]);
        m[i] = (i < n ? 3 * (h[i] * d[i - 1] + h[i - 1] * d[i]) : not_a_knot(line, n - 1, n - 2)) - factor * m[i - 1];
    }
    m[n] /= diagonal[n];
    for (size_t i = n; i-- > 0;)
        m[i] = (m[i] - (i ? h[i - 1] : h[0] + h[1]) * m[i + 1]) / diagonal[i];
}

/* The periodic spline's system is diagonally dominant, so each sweep at least halves the error. */
static void relax_closed_spline(const Line *line) {
    const size_t n = line->count;
    const double *h = line->widths;
    double *m = line->slopes;
    for (size_t sweep = 0; sweep < 50; sweep++)
        for (size_t b = 0; b < n; b++) {
            const size_t a = (b + n - 1) % n;
            m[b] = (3 * middle_slope(line, a, b) - (h[b] * m[a] + h[a] * m[(b + 1) % n]) / (h[a] + h[b])) / 2;
        }
    m[n] = m[0];
}

static void fit_line(const Line *line, PdecInterpolation interpolation) {
    if (line->count == 1) {
        line->slopes[0] = line->slopes[1] = line->secants[0];
    } else if (interpolation == PDEC_SPLINE && line->count > 2 && !line->is_closed) {
        fit_spline(line);
    } else {
        fit_parabolas(line, interpolation == PDEC_MONOTONE);
        if (interpolation == PDEC_SPLINE && line->is_closed)
            relax_closed_spline(line);
    }
}

static void differentiate(const PdecField *field, const PdecFieldAxis *axis, const double *from, double *to) {
    const size_t n = axis->count - 1;
    double *memory = PDEC_NEW(double, 4 * axis->count);
    Line line = {n, memory, memory + axis->count, memory + 2 * axis->count, memory + 3 * axis->count, false};
    line.is_closed = fabs(axis->nodes[n] - axis->nodes[0] - axis->period) < PDEC_ROUNDING * axis->period;
    for (size_t i = 0; i < n; i++)
        line.widths[i] = axis->nodes[i + 1] - axis->nodes[i];
    for (size_t k = 0; k < field->node_count / axis->count; k++) {
        const size_t first = k / axis->stride * axis->stride * axis->count + k % axis->stride;
        for (size_t i = 0; i < n; i++)
            line.secants[i] = (from[first + (i + 1) * axis->stride] - from[first + i * axis->stride]) / line.widths[i];
        fit_line(&line, field->interpolation);
        for (size_t i = 0; i <= n; i++)
            to[first + i * axis->stride] = line.slopes[i];
    }
    free(memory);
}

/* The share of a node's derivatives that keeps its Bezier control points, in the cell that lies up the axes in `ups`
 * and down the others, between the values at that cell's corners. */
static double allowed_share(const PdecField *field, size_t node, size_t ups) {
    const size_t sets = (size_t)1 << field->axis_count;
    size_t corners[1 << PDEC_MAX_FIELD_AXES] = {node};
    double rises[1 << PDEC_MAX_FIELD_AXES] = {};
    for (size_t set = 1; set < sets; set++)
        rises[set] = field->data[set * field->node_count + node];
    for (size_t i = 0; i < field->axis_count; i++) {
        const PdecFieldAxis *axis = &field->axes[i];
        const size_t bit = (size_t)1 << i, at = node / axis->stride % axis->count, other = ups & bit ? at + 1 : at - 1;
        if (other >= axis->count)
            return 1;
        for (size_t set = 0; set < bit; set++)
            corners[set | bit] = corners[set] - at * axis->stride + other * axis->stride;
        for (size_t set = 0; set < sets; set++)
            if (set & bit)
                rises[set] = rises[set ^ bit] + rises[set] * (axis->nodes[other] - axis->nodes[at]) / 3;
    }
    double below = 0, above = 0, share = 1;
    for (size_t set = 1; set < sets; set++) {
        below = fmin(below, field->data[corners[set]] - field->data[node]);
        above = fmax(above, field->data[corners[set]] - field->data[node]);
    }
    for (size_t set = 1; set < sets; set++)
        if (rises[set] > above || rises[set] < below)
            share = fmin(share, (rises[set] > 0 ? above : below) / rises[set]);
    return share;
}

/* Pieces that are monotone along the grid's lines can still overshoot inside a cell. */
static void confine(const PdecField *field) {
    const size_t sets = (size_t)1 << field->axis_count;
    for (size_t node = 0; node < field->node_count; node++) {
        double share = 1;
        for (size_t ups = 0; ups < sets; ups++)
            share = fmin(share, allowed_share(field, node, ups));
        for (size_t set = 1; set < sets; set++)
            field->data[set * field->node_count + node] *= share;
    }
}

void pdec_field_fit(PdecField *field) {
    if (field->interpolation == PDEC_LINEAR || field->interpolation == PDEC_STEP)
        return;
    const size_t nodes = field->node_count;
    field->data = pdec_reallocate(field->data, nodes << field->axis_count, sizeof(double));
    for (size_t i = 0; i < field->axis_count; i++) {
        const size_t bit = (size_t)1 << i;
        for (size_t set = 0; set < bit; set++)
            differentiate(field, &field->axes[i], field->data + set * nodes, field->data + (set | bit) * nodes);
    }
    if (field->interpolation == PDEC_MONOTONE && field->axis_count > 1)
        confine(field);
}
