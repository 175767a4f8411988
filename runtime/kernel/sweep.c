#include "kernel/sweep.h"

#include "base/memory.h"

#include <omp.h>

enum {
    LEAST_SHARED_VECTORS = 3,
    LEAST_PART_POINTS = 256, /* in a later round: to begin a pass and add up its sums costs as much as a few points */
    MOST_ROUNDS = 5,
    MOST_SUMS = 1 << 20 /* of all rounds, for each thread */
};

/* Cores differ in speed, by design or because they are shared. So the points are dealt in rounds of a part for each
 * thread, each round taking half of what is left, and a thread that is ahead takes more parts. */
typedef struct {
    size_t vectors, threads, rounds;
} Deal;

static Deal deal_of(const PdecEngine *engine, size_t count) {
    Deal deal = {.vectors = pdec_ceil_divide(count, engine->lanes), .rounds = 1};
    deal.threads = deal.vectors < LEAST_SHARED_VECTORS ? 1 : pdec_min((size_t)omp_get_max_threads(), deal.vectors);
    while (deal.threads > 1 && deal.rounds < MOST_ROUNDS && count >> deal.rounds >= deal.threads * LEAST_PART_POINTS &&
           (deal.rounds + 1) * engine->model->parameter_count <= MOST_SUMS)
        deal.rounds++;
    return deal;
}

static size_t left_before(Deal deal, size_t round) {
    return round < deal.rounds ? deal.vectors >> round : 0;
}

static size_t first_vector(Deal deal, size_t part) {
    const size_t round = part / deal.threads, left = left_before(deal, round);
    return deal.vectors - left + (left - left_before(deal, round + 1)) * (part % deal.threads) / deal.threads;
}

size_t pdec_sweep_parts(const PdecEngine *engine, size_t count) {
    const Deal deal = deal_of(engine, count);
    return count ? deal.rounds * deal.threads : 0;
}

static void provide_workspaces(PdecEngine *engine, size_t count) {
    if (engine->workspace_count < count)
        engine->workspaces = pdec_reallocate(engine->workspaces, count, sizeof(Workspace));
    while (engine->workspace_count < count)
        engine->workspaces[engine->workspace_count++] = (Workspace){};
}

void pdec_sweep(PdecEngine *engine, const PdecBatch *batch, PassKind kind, size_t first, size_t count, Share *share,
                const void *job) {
    const Deal deal = deal_of(engine, count);
    const size_t parts = pdec_sweep_parts(engine, count);
    provide_workspaces(engine, (size_t)omp_get_max_threads());
#pragma omp parallel for schedule(dynamic) if (deal.threads > 1)
    for (size_t part = 0; part < parts; part++) {
        Workspace *kept = &engine->workspaces[omp_get_thread_num()];
        Workspace workspace = *kept; /* a copy, since neighbours share a cache line */
        Pass pass = pdec_pass_begin(engine, &workspace, batch, kind);
        share(job, &pass, part, first + first_vector(deal, part) * engine->lanes,
              first + pdec_min(first_vector(deal, part + 1) * engine->lanes, count));
        *kept = workspace;
    }
}
