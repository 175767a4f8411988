/* Work that the ranks of a job share. Every rank holds the whole problem, takes every decision, and has the same bits
 * in every array; only the costly loops are divided. So whatever decides a branch must be the same on all ranks, and a
 * clock, a signal or a file has to be agreed on first.
 *
 * nullptr stands for a process on its own, where these calls change nothing. */
#ifndef PDEC_RANKS_RANKS_H
#define PDEC_RANKS_RANKS_H

#include "ranks/transport.h"

#include <stdint.h>

static inline size_t pdec_ranks_count(const PdecRanks *ranks) {
    return ranks ? ranks->count : 1;
}

static inline size_t pdec_ranks_own(const PdecRanks *ranks) {
    return ranks ? ranks->rank : 0;
}

/* The one that speaks and writes. */
static inline bool pdec_ranks_leads(const PdecRanks *ranks) {
    return pdec_ranks_own(ranks) == 0;
}

typedef struct {
    size_t first, count, end;
} PdecShare;

/* This rank's part of `count` points, which may be empty. It starts at a multiple of PDEC_MAX_LANES. */
PdecShare pdec_ranks_share(const PdecRanks *ranks, size_t count);

/* Every rank must make each of the calls below. */

/* Completes `rows` rows of `count` numbers, `stride` apart, of which each rank has worked out its share. */
void pdec_ranks_gather(const PdecRanks *ranks, double *numbers, size_t rows, size_t stride, size_t count);

/* Each rank has its own `count` items of whole 8-byte words at the start of the array, and room for all. Puts all in
 * the order of the ranks, and returns their number. */
size_t pdec_ranks_concatenate(const PdecRanks *ranks, void *items, size_t count, size_t size);

void pdec_ranks_sum(const PdecRanks *ranks, double *numbers, size_t count);

/* Sums what lies on and below the diagonal in the first `columns` columns of a matrix that is stored by rows. */
void pdec_ranks_sum_lower(const PdecRanks *ranks, double *matrix, size_t rows, size_t columns, size_t stride);

double pdec_ranks_most(const PdecRanks *ranks, double value);
bool pdec_ranks_any(const PdecRanks *ranks, bool truth);

/* Whether all ranks have the same bytes, as far as a hash tells. */
bool pdec_ranks_agree(const PdecRanks *ranks, const void *bytes, size_t size);

/* Takes over the leader's bytes, and returns them on every rank, to be released with free(). The others pass nullptr.
 */
char *pdec_ranks_broadcast(const PdecRanks *ranks, char *bytes, size_t *size);

#endif
