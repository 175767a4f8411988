/* Shares a range of a batch's points among the threads. For this room alone. */
#ifndef PDEC_KERNEL_SWEEP_H
#define PDEC_KERNEL_SWEEP_H

#include "kernel/pass.h"

/* Works through the points from `first` to `end`, for thread number `thread`. */
typedef void Share(const void *job, Pass *pass, size_t thread, size_t first, size_t end);

/* At most how many threads a sweep has. */
size_t pdec_sweep_threads(void);

/* Each thread gets a fixed run of whole vectors; one without any is not called. */
void pdec_sweep(PdecEngine *engine, const PdecBatch *batch, PassKind kind, size_t first, size_t count, Share *share,
                const void *job);

#endif
