#include "points/field.h"

#include <math.h>

/* What one axis takes from the data: the values at two nodes, then the slopes there. */
typedef struct {
    size_t count;
    size_t offsets[4];
    double weights[4];
} Stencil;

size_t pdec_field_interval(const PdecFieldAxis *axis, double value) {
    size_t low = 0, high = axis->count - 1;
    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        *(value >= axis->nodes[middle] ? &low : &high) = middle;
    }
    return low;
}

/* A derivative of the cubic with these coefficients, lowest first. */
static double cubic(const double *coefficients, size_t order, double s) {
    static const double falling[4][4] = {{1, 1, 1, 1}, {0, 1, 2, 3}, {0, 0, 2, 6}, {0, 0, 0, 6}};
    double sum = 0;
    for (size_t power = 4; power-- > order;)
        sum = sum * s + coefficients[power] * falling[order][power];
    return sum;
}

static Stencil make_stencil(const PdecField *field, size_t index, size_t order, double value) {
    static const double hermite[4][4] = {{1, 0, -3, 2}, {0, 0, 3, -2}, {0, 1, -2, 1}, {0, 0, -1, 1}};
    static const double hats[2][4] = {{1, -1}, {0, 1}};
    const PdecFieldAxis *axis = &field->axes[index];
    const double first = axis->nodes[0], last = axis->nodes[axis->count - 1], slack = PDEC_ROUNDING * (last - first);
    if (axis->period > 0 && (value < first - slack || value > last + slack))
        value -= axis->period * floor((value - first) / axis->period);
    if (order && (value < first - slack || value > last + slack))
        return (Stencil){};
    value = fmin(fmax(value, first), last);
    const size_t interval = pdec_field_interval(axis, value), node = interval * axis->stride;
    if (field->interpolation == PDEC_STEP)
        return (Stencil){!order, {value == last ? node + axis->stride : node}, {1}};
    const double width = axis->nodes[interval + 1] - axis->nodes[interval], s = (value - axis->nodes[interval]) / width;
    const size_t slopes = field->node_count << index;
    Stencil stencil = {field->interpolation == PDEC_LINEAR ? 2 : 4,
                       {node, node + axis->stride, slopes + node, slopes + node + axis->stride},
                       {}};
    double scale = 1;
    for (size_t i = 0; i < order; i++)
        scale /= width;
    for (size_t i = 0; i < stencil.count; i++)
        stencil.weights[i] = cubic(stencil.count == 2 ? hats[i] : hermite[i], order, s) * scale * (i < 2 ? 1 : width);
    return stencil;
}

static double contract(const Stencil *stencils, size_t count, const double *data) {
    double sum = 0;
    for (size_t i = 0; i < stencils->count; i++) {
        const double *part = data + stencils->offsets[i];
        sum += stencils->weights[i] * (count == 1 ? *part : contract(stencils + 1, count - 1, part));
    }
    return sum;
}

double pdec_field_evaluate(const PdecField *field, const PdecPartial *partial, const double *point) {
    size_t orders[PDEC_MAX_FIELD_AXES] = {};
    for (size_t i = 0; i < partial->order; i++)
        orders[partial->axes[i]]++;
    Stencil stencils[PDEC_MAX_FIELD_AXES] = {};
    for (size_t i = 0; i < field->axis_count; i++) {
        if (isnan(point[i]))
            return NAN;
        stencils[i] = make_stencil(field, i, orders[i], point[i]);
    }
    return contract(stencils, field->axis_count, field->data);
}
