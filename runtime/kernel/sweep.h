/* Shares a range of a batch's points among the threads. For this room alone. */
#ifndef PDEC_KERNEL_SWEEP_H
#define PDEC_KERNEL_SWEEP_H

#include "kernel/pass.h"

/* Works through the points from `first` to `end`, which are part number `part`. */
typedef void Share(const void *job, Pass *pass, size_t part, size_t first, size_t end);

/* Into how many parts a sweep cuts `count` points. None is empty. */
size_t pdec_sweep_parts(const PdecEngine *engine, size_t count);

/* The parts are fixed runs of whole vectors, but which thread takes one is not fixed. */
void pdec_sweep(PdecEngine *engine, const PdecBatch *batch, PassKind kind, size_t first, size_t count, Share *share,
                const void *job);

#endif
