#include "train/joint/priority.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

enum {
    RESCALINGS = 8
};

/* Of the points that are taken. The rest are spread evenly. */
constexpr double LEVERAGE_SHARE = 0.45;
constexpr double RESIDUAL_SHARE = 0.2;

constexpr double LIKELY_RANK = 1.5; /* a bound on that of the last point taken, in most draws */

typedef struct {
    double rank;
    size_t index;
} Candidate;

static int by_rank(const void *left, const void *right) {
    const Candidate *a = left, *b = right;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

/* Adds chances in proportion to the sizes of `scores`, `total` in all. None is above 1, and what a few huge scores
 * cannot use goes to the others. */
static void add_chances(double *chances, const double *scores, size_t size, double total) {
    double factor = 0;
    for (size_t k = 0; k < RESCALINGS; k++) {
        double certain = 0, rest = 0;
        for (size_t i = 0; i < size; i++) {
            certain += factor * fabs(scores[i]) >= 1;
            rest += factor * fabs(scores[i]) >= 1 ? 0 : fabs(scores[i]);
        }
        if (!isnormal(rest) || certain >= total)
            break;
        factor = (total - certain) / rest;
    }
    for (size_t i = 0; factor > 0 && i < size; i++)
        chances[i] += fmin(factor * fabs(scores[i]), 1);
}

static double *chances_of(const PdecTermSurvey *found, size_t components, double count) {
    const size_t size = found->batch->count;
    double *chances = PDEC_NEW(double, size);
    for (size_t i = 0; i < size; i++)
        chances[i] = (1 - LEVERAGE_SHARE - RESIDUAL_SHARE) * count / (double)size;
    add_chances(chances, found->leverage, size, LEVERAGE_SHARE * count);
    for (size_t c = 0; c < components; c++)
        add_chances(chances, found->values + c * found->batch->stride, size,
                    RESIDUAL_SHARE * count / (double)components);
    return chances;
}

/* Sorts at least the first `count`. As many ranks are expected below 1 as points are to be taken, so the many that are
 * far above it can be left as they are. */
static void sort_leading(Candidate *candidates, size_t size, size_t count) {
    size_t leading = 0;
    for (size_t i = 0; i < size; i++)
        if (candidates[i].rank < LIKELY_RANK) {
            const Candidate other = candidates[leading];
            candidates[leading++] = candidates[i];
            candidates[i] = other;
        }
    qsort(candidates, leading < count ? size : leading, sizeof(Candidate), by_rank);
}

/* An irrational rotation stands in for random numbers, so the choice is as even as the survey was. */
void pdec_priority_choose(const PdecTermSurvey *found, size_t components, size_t count, size_t *indices,
                          double *weights) {
    const size_t size = found->batch->count;
    double *chances = chances_of(found, components, (double)count), sum = 0;
    Candidate *candidates = PDEC_NEW(Candidate, size);
    for (size_t i = 0; i < size; i++) {
        const double turns = (double)(i + 1) * M_SQRT2;
        candidates[i] = (Candidate){(turns - floor(turns)) / chances[i], i};
    }
    sort_leading(candidates, size, count + 1);
    for (size_t k = 0; k < count; k++) {
        indices[k] = candidates[k].index;
        weights[k] = found->batch->weights[indices[k]] / fmin(chances[indices[k]] * candidates[count].rank, 1);
        sum += weights[k];
    }
    for (size_t k = 0; k < count; k++)
        weights[k] /= sum;
    free(candidates);
    free(chances);
}
