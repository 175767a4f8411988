#include "kernel/gram.h"

#include "base/memory.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum {
    STRIP = 24,             /* columns of the result in one product: whole vectors on every target */
    MOST_BAND = 4 * STRIP,  /* rows of the result that a thread takes at once; their part of `a` stays in its cache */
    BANDS_PER_THREAD = 4,   /* with fewer, the threads end far apart */
    MOST_DEPTH = 128,       /* of one panel, so that a strip fits in a first cache of 32 KiB */
    PITCH = MOST_DEPTH + 8, /* between packed rows, which keeps them out of each other's cache sets */
    LEAST_SHARED_WORK = 1 << 18
};

/* A range of the columns of `a`, copied twice: by rows, and transposed in strips. */
typedef struct {
    const PdecAlgebra *algebra;
    size_t order, depth;
    double *rows, *strips;
} Panel;

static void pack_strip(const Panel *panel, size_t first, double factor, const double *a, size_t stride) {
    const size_t lanes = panel->algebra->lanes, padded = pdec_round_up(panel->depth, lanes);
    double *rows = panel->rows + first * PITCH;
    for (size_t r = 0; r < STRIP; r++) {
        const size_t count = first + r < panel->order ? panel->depth : 0;
        if (count)
            memcpy(rows + r * PITCH, a + (first + r) * stride, count * sizeof(double));
        memset(rows + r * PITCH + count, 0, (padded - count) * sizeof(double));
    }
    double *strip = panel->strips + first * MOST_DEPTH;
    panel->algebra->transpose(strip, STRIP * sizeof(double), rows, PITCH * sizeof(double), STRIP / lanes,
                              padded / lanes);
    for (size_t i = 0; i < padded * STRIP && factor != 1; i++)
        strip[i] *= factor;
}

static void add_band(const Panel *panel, size_t first, size_t height, double *gram, size_t stride) {
    const size_t end = pdec_min(first + height, panel->order);
    for (size_t column = 0; column < end; column += STRIP) {
        const size_t row = pdec_max(first, column);
        const size_t vectors = pdec_ceil_divide(pdec_min(STRIP, end - column), panel->algebra->lanes);
        panel->algebra->product(gram + row * stride + column, stride * sizeof(double), panel->rows + row * PITCH,
                                PITCH * sizeof(double), panel->strips + column * MOST_DEPTH, STRIP * sizeof(double),
                                end - row, panel->depth, vectors, true);
    }
}

void pdec_gram_add_below(const PdecCode *code, size_t top, size_t order, size_t depth, double factor, const double *a,
                         size_t a_stride, double *gram, size_t gram_stride) {
    if (depth == 0 || top == order)
        return;
    const size_t even = pdec_ceil_divide(order - top, BANDS_PER_THREAD * (size_t)omp_get_max_threads());
    const size_t height = pdec_min(pdec_round_up(even, STRIP), MOST_BAND);
    const size_t padded = pdec_round_up(order, STRIP), bands = pdec_ceil_divide(order - top, height);
    const size_t step = pdec_ceil_divide(depth, pdec_ceil_divide(depth, MOST_DEPTH));
    double *memory = pdec_reserve(padded * (PITCH + MOST_DEPTH), sizeof(double));
#pragma omp parallel if (order * order * depth > LEAST_SHARED_WORK)
    for (size_t k = 0; k < depth; k += step) {
        const Panel panel = {&code->wide, order, pdec_min(step, depth - k), memory, memory + padded * PITCH};
#pragma omp for schedule(static)
        for (size_t first = 0; first < order; first += STRIP)
            pack_strip(&panel, first, factor, a + k, a_stride);
#pragma omp for schedule(dynamic)
        for (size_t band = 1; band <= bands; band++)
            add_band(&panel, top + (bands - band) * height, height, gram, gram_stride);
    }
    free(memory);
}

void pdec_gram_add(const PdecCode *code, size_t order, size_t depth, double factor, const double *a, size_t a_stride,
                   double *gram, size_t gram_stride) {
    pdec_gram_add_below(code, 0, order, depth, factor, a, a_stride, gram, gram_stride);
}
