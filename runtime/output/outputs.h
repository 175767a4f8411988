/* A trained program's kernels, evaluated at points of the caller's choice. Points are stored [coordinate][point], and
 * values [component][point]. */
#ifndef PDEC_OUTPUT_OUTPUTS_H
#define PDEC_OUTPUT_OUTPUTS_H

#include "kernel/engine.h"
#include "points/source.h"

/* What stands at a point outside the domain. */
typedef enum {
    PDEC_MASKED, /* NaN, for whatever depends on all of space */
    PDEC_EXTENDED
} PdecOutside;

/* One kernel with its place. Neither the engine, which holds the model, nor the instance is owned. */
typedef struct {
    const PdecInstance *instance;
    PdecEngine *engine;
    PdecSource *source;
    const PdecKernel *kernel;
    const bool *uses; /* for each coordinate: whether the values depend on it */
} PdecEvaluator;

/* Its source is NULL after a reported fault. Destroying the source releases it. */
PdecEvaluator pdec_evaluator_create(const PdecInstance *instance, PdecEngine *engine, size_t place, size_t kernel,
                                    PdecDiagnostics *diagnostics);

/* For a kernel whose only inputs are integrals. */
void pdec_evaluator_values(const PdecEvaluator *evaluator, const double *coordinates, size_t count, PdecOutside outside,
                           double *values);

/* The program's outputs as the columns of a table. */
typedef struct {
    const PdecInstance *instance;
    PdecEvaluator *evaluators;
    char **names;
    size_t column_count;
    bool uses[PDEC_MAX_COORDINATES]; /* whether any output depends on the coordinate */
} PdecOutputs;

/* Reports and returns NULL on a fault. */
PdecOutputs *pdec_outputs_create(const PdecInstance *instance, PdecEngine *engine, PdecDiagnostics *diagnostics);
void pdec_outputs_destroy(PdecOutputs *outputs);

void pdec_outputs_values(const PdecOutputs *outputs, const double *coordinates, size_t count, PdecOutside outside,
                         double *values);

#endif
