#include "points/kle.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The characteristic equation is w L + 2 atan(c w) = (i + 1) pi. Its left side is concave and rising, so Newton's
 * method climbs to the root from below. */
static double frequency(size_t index, double length, double side) {
    double w = (double)index * M_PI / side;
    for (;;) {
        const double cw = length * w;
        const double next =
            w - (w * side - (double)index * M_PI - 2 * atan2(1, cw)) / (side + 2 * length / (1 + cw * cw));
        if (!(next > w))
            return w;
        w = next;
    }
}

/* The modes that may come next. */
typedef struct {
    size_t axes, count;
    size_t *indices; /* [mode][axis] */
    double *values;  /* in proportion to the eigenvalues */
    double *factors; /* [index][axis], worked out when first needed */
} Frontier;

static bool precedes(const Frontier *frontier, size_t a, size_t b) {
    if (fabs(frontier->values[a] - frontier->values[b]) > 1e-12 * frontier->values[a])
        return frontier->values[a] > frontier->values[b];
    for (size_t i = 0; i < frontier->axes; i++)
        if (frontier->indices[a * frontier->axes + i] != frontier->indices[b * frontier->axes + i])
            return frontier->indices[a * frontier->axes + i] < frontier->indices[b * frontier->axes + i];
    return false;
}

static void push(Frontier *frontier, const size_t *mode, double length, const double *sides) {
    double value = 1;
    for (size_t i = 0; i < frontier->axes; i++) {
        double *factor = &frontier->factors[mode[i] * frontier->axes + i];
        if (*factor == 0)
            *factor = 1 / (1 + pow(length * frequency(mode[i], length, sides[i]), 2));
        value *= *factor;
    }
    memcpy(frontier->indices + frontier->count * frontier->axes, mode, frontier->axes * sizeof *mode);
    frontier->values[frontier->count++] = value;
}

static void pop(Frontier *frontier, size_t *mode) {
    size_t best = 0;
    for (size_t i = 1; i < frontier->count; i++)
        best = precedes(frontier, i, best) ? i : best;
    const size_t last = --frontier->count, axes = frontier->axes;
    memcpy(mode, frontier->indices + best * axes, axes * sizeof *mode);
    memmove(frontier->indices + best * axes, frontier->indices + last * axes, axes * sizeof *mode);
    frontier->values[best] = frontier->values[last];
}

double pdec_kle_root(size_t term, size_t axis, double length, const double *sides, size_t side_count) {
    for (size_t i = 0; i < side_count; i++)
        if (!(length > 0 && sides[i] > 0))
            return NAN;
    const size_t room = (term + 2) * side_count;
    Frontier frontier = {side_count, 0, PDEC_NEW(size_t, room *side_count), PDEC_NEW(double, room),
                         PDEC_NEW(double, room)};
    size_t *mode = PDEC_NEW(size_t, side_count);
    for (size_t taken = 0; taken < term; taken++) {
        /* Raising only the axes from the last raised one on reaches each mode once. */
        for (size_t i = side_count; i-- > 0;) {
            mode[i]++;
            push(&frontier, mode, length, sides);
            if (--mode[i])
                break;
        }
        pop(&frontier, mode);
    }
    const double root = frequency(mode[axis], length, sides[axis]);
    free(mode);
    free(frontier.indices);
    free(frontier.values);
    free(frontier.factors);
    return root;
}
