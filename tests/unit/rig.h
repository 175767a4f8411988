/* A program compiled from text, with random weights loaded, for tests and benchmarks of its kernels. */
#ifndef PDEC_TESTS_RIG_H
#define PDEC_TESTS_RIG_H

#include "compile.h"
#include "kernel/engine.h"

typedef struct {
    Compiled *compiled;
    PdecInstance *instance;
    PdecModel *model;
    PdecEngine *engine;
} Rig;

/* A network without a stated shape gets two branches, one of them frozen in part. A mistake ends the process. */
Rig rig_create(const char *text, PdecPrecision precision, PdecIsa isa, uint64_t seed);
void rig_destroy(Rig *rig);

/* Random points of the box, for the kernel of a term that has no inputs. */
PdecBatch *rig_points(const Rig *rig, size_t term, size_t count, uint64_t seed);

#endif
