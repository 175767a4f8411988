/* Random numbers without state: each is a function of a key, and keys derive from the seed, the term, the draw and the
 * index. So points do not depend on who draws them, and a checkpoint needs no generator. */
#ifndef PDEC_BASE_RANDOM_H
#define PDEC_BASE_RANDOM_H

#include <math.h>
#include <stdint.h>

/* The key of item `index` under `key`, by the mixing function of SplitMix64. */
static inline uint64_t pdec_key(uint64_t key, uint64_t index) {
    uint64_t z = (key ^ (key >> 29)) * 0xd6e8feb86659fd93U + (index + 1) * 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}

/* In (0, 1). */
static inline double pdec_uniform(uint64_t key, uint64_t index) {
    return ((double)(pdec_key(key, index) >> 12) + 0.5) * 0x1p-52;
}

static inline double pdec_normal(uint64_t key, uint64_t index) {
    const uint64_t pair = pdec_key(key, index);
    return sqrt(-2 * log(pdec_uniform(pair, 0))) * cos(2 * M_PI * pdec_uniform(pair, 1));
}

#endif
