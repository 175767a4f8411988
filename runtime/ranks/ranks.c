#include "ranks/ranks.h"

#include "base/memory.h"
#include "base/random.h"
#include "pdec/program.h"

#include <stdlib.h>
#include <string.h>

enum {
    WORD = 8,
    MOST_PACKED = 1 << 20 /* numbers in one sum: long enough to hide a network's latency */
};

static size_t share_start(size_t rank, size_t ranks, size_t count) {
    return pdec_min(pdec_ceil_divide(count, PDEC_MAX_LANES) * rank / ranks * PDEC_MAX_LANES, count);
}

PdecShare pdec_ranks_share(const PdecRanks *ranks, size_t count) {
    const size_t first = share_start(pdec_ranks_own(ranks), pdec_ranks_count(ranks), count);
    const size_t end = share_start(pdec_ranks_own(ranks) + 1, pdec_ranks_count(ranks), count);
    return (PdecShare){first, end - first, end};
}

void pdec_ranks_gather(const PdecRanks *ranks, double *numbers, size_t rows, size_t stride, size_t count) {
    if (!ranks)
        return;
    size_t *starts = PDEC_NEW(size_t, ranks->count + 1);
    for (size_t r = 0; r <= ranks->count; r++)
        starts[r] = share_start(r, ranks->count, count);
    for (size_t row = 0; row < rows; row++)
        ranks->gather(numbers + row * stride, starts);
    free(starts);
}

size_t pdec_ranks_concatenate(const PdecRanks *ranks, void *items, size_t count, size_t size) {
    if (!ranks)
        return count;
    double *counts = PDEC_NEW(double, ranks->count);
    size_t *starts = PDEC_NEW(size_t, ranks->count + 1), total = 0;
    counts[ranks->rank] = (double)count;
    ranks->sum(counts, ranks->count);
    for (size_t r = 0; r < ranks->count; r++) {
        total += (size_t)counts[r];
        starts[r + 1] = total * size / WORD;
    }
    memmove((char *)items + starts[ranks->rank] * WORD, items, count * size);
    ranks->gather(items, starts);
    free(starts);
    free(counts);
    return total;
}

void pdec_ranks_sum(const PdecRanks *ranks, double *numbers, size_t count) {
    if (ranks && count)
        ranks->sum(numbers, count);
}

void pdec_ranks_sum_lower(const PdecRanks *ranks, double *matrix, size_t rows, size_t columns, size_t stride) {
    if (!ranks)
        return;
    double *packed = pdec_reserve(pdec_min(rows * columns, MOST_PACKED + columns), sizeof(double));
    for (size_t first = 0, end = 0; first < rows; first = end) {
        double *at = packed;
        for (; end < rows && at - packed < MOST_PACKED; end++)
            at = mempcpy(at, matrix + end * stride, pdec_min(end + 1, columns) * sizeof(double));
        ranks->sum(packed, (size_t)(at - packed));
        at = packed;
        for (size_t row = first; row < end; row++) {
            memcpy(matrix + row * stride, at, pdec_min(row + 1, columns) * sizeof(double));
            at += pdec_min(row + 1, columns);
        }
    }
    free(packed);
}

double pdec_ranks_most(const PdecRanks *ranks, double value) {
    if (ranks)
        ranks->maximum(&value, 1);
    return value;
}

bool pdec_ranks_any(const PdecRanks *ranks, bool truth) {
    return pdec_ranks_most(ranks, truth) != 0;
}

/* As many bits of a hash as a double holds. */
static double fingerprint(const char *bytes, size_t size) {
    uint64_t hash = size, word = 0;
    size_t at = 0;
    for (; at + WORD <= size; at += WORD) {
        memcpy(&word, bytes + at, WORD);
        hash += pdec_key(word, at);
    }
    memcpy(&word, bytes + at, size - at);
    return (double)(pdec_key(hash, word) >> 11);
}

bool pdec_ranks_agree(const PdecRanks *ranks, const void *bytes, size_t size) {
    if (!ranks)
        return true;
    const double own = fingerprint(bytes, size);
    double extremes[] = {own, -own};
    ranks->maximum(extremes, PDEC_LENGTH(extremes));
    return extremes[0] == -extremes[1];
}

char *pdec_ranks_broadcast(const PdecRanks *ranks, char *bytes, size_t *size) {
    if (!ranks)
        return bytes;
    const size_t own = bytes ? *size : 0;
    *size = (size_t)pdec_ranks_most(ranks, (double)own);
    char *words = pdec_allocate(*size / WORD + 1, WORD);
    if (bytes)
        memcpy(words, bytes, own);
    pdec_ranks_concatenate(ranks, words, pdec_ceil_divide(own, WORD), WORD);
    free(bytes);
    return words;
}
