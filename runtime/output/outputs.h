/* A trained program's outputs as the columns of a table. Points and values are stored as for an evaluator. */
#ifndef PDEC_OUTPUT_OUTPUTS_H
#define PDEC_OUTPUT_OUTPUTS_H

#include "output/evaluator.h"

typedef struct {
    const PdecInstance *instance;
    PdecEvaluator *evaluators;
    char **names;
    size_t column_count;
    bool uses[PDEC_MAX_COORDINATES]; /* whether any output depends on the coordinate */
} PdecOutputs;

/* Reports and returns nullptr on a fault. */
PdecOutputs *pdec_outputs_create(const PdecInstance *instance, PdecEngine *engine, PdecDiagnostics *diagnostics);
void pdec_outputs_destroy(PdecOutputs *outputs);

void pdec_outputs_values(const PdecOutputs *outputs, const double *coordinates, size_t count, double *values);

/* Warns of each output that calls a network outside the domain from some of the points. Where one does so from all
 * that lie in the domain, it reports an error and returns false. */
bool pdec_outputs_check(const PdecOutputs *outputs, const double *coordinates, size_t count,
                        PdecDiagnostics *diagnostics);

#endif
