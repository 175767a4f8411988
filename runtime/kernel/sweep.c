#include "kernel/sweep.h"

#include "base/memory.h"

#include <omp.h>

enum {
    LEAST_SHARED_VECTORS = 3
};

size_t pdec_sweep_threads(void) {
    return (size_t)omp_get_max_threads();
}

void pdec_sweep(PdecEngine *engine, const PdecBatch *batch, PassKind kind, size_t first, size_t count, Share *share,
                const void *job) {
    const size_t most = pdec_sweep_threads();
    if (engine->workspace_count < most)
        engine->workspaces = pdec_reallocate(engine->workspaces, most, sizeof(Workspace));
    while (engine->workspace_count < most)
        engine->workspaces[engine->workspace_count++] = (Workspace){};
    const size_t vectors = pdec_ceil_divide(count, engine->lanes);
#pragma omp parallel if (vectors >= LEAST_SHARED_VECTORS)
    {
        const size_t thread = (size_t)omp_get_thread_num(), threads = (size_t)omp_get_num_threads();
        const size_t begin = vectors * thread / threads * engine->lanes;
        const size_t end = pdec_min(vectors * (thread + 1) / threads * engine->lanes, count);
        if (begin < end) {
            Workspace workspace = engine->workspaces[thread]; /* a copy, since neighbours share a cache line */
            Pass pass = pdec_pass_begin(engine, &workspace, batch, kind);
            share(job, &pass, thread, first + begin, first + end);
            engine->workspaces[thread] = workspace;
        }
    }
}
