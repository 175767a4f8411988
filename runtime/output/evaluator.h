/* A trained program's kernel, evaluated at points of the caller's choice. Points are stored [coordinate][point], and
 * values [component][point]. */
#ifndef PDEC_OUTPUT_EVALUATOR_H
#define PDEC_OUTPUT_EVALUATOR_H

#include "kernel/engine.h"
#include "points/source.h"

/* One kernel with its place. Neither the engine, which holds the model, nor the instance is owned. */
typedef struct PdecEvaluator {
    const PdecInstance *instance;
    PdecEngine *engine;
    PdecSource *source;
    const PdecKernel *kernel;
    const bool *uses;             /* for each coordinate: whether the values depend on it */
    struct PdecEvaluator *strays; /* of an output's kernel of that name, and owned; or nullptr */
    bool extrapolates;
} PdecEvaluator;

/* Its source is nullptr after a reported fault. */
PdecEvaluator pdec_evaluator_create(const PdecInstance *instance, PdecEngine *engine, size_t place, size_t kernel,
                                    PdecDiagnostics *diagnostics);
void pdec_evaluator_destroy(const PdecEvaluator *evaluator);

/* For a kernel whose only inputs are integrals. Unless the evaluator extrapolates, a value is NaN where its point lies
 * outside the domain, or a point at which it calls a network. */
void pdec_evaluator_values(const PdecEvaluator *evaluator, const double *coordinates, size_t count, double *values);

/* Whether the values depend on a coordinate; and the value of a kernel of one component where they do not. */
bool pdec_evaluator_varies(const PdecEvaluator *evaluator);
double pdec_evaluator_number(const PdecEvaluator *evaluator);

#endif
