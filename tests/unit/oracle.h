/* The slow evaluation that kernels are tested against. It writes each network out as one expression, differentiates
 * that, and interprets the result point by point: no streams, no frames, no generated code. */
#ifndef PDEC_TESTS_ORACLE_H
#define PDEC_TESTS_ORACLE_H

#include "model/problem.h"
#include "network/model.h"
#include "points/batch.h"

typedef struct Oracle Oracle;

/* For the model's shape and scalings. Programs with external functions or integrals over places are beyond it. */
Oracle *oracle_create(Problem *problem, const PdecModel *model);
void oracle_destroy(Oracle *oracle);

double oracle_value(Oracle *oracle, const double *weights, const PdecBatch *batch, size_t component, size_t point);

/* The derivative of that along a direction in the parameters, by central differences of fourth order. */
double oracle_slope(Oracle *oracle, const double *direction, const PdecBatch *batch, size_t component, size_t point);

#endif
