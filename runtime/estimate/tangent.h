/* The changes of a solution that an estimate considers: those that some of the model's weights make, which follow the
 * solution's own features, and those of a new branch of random units, which training has had no chance to use. */
#ifndef PDEC_ESTIMATE_TANGENT_H
#define PDEC_ESTIMATE_TANGENT_H

#include "kernel/engine.h"

enum {
    PDEC_SMOOTH_UNITS = 8
};

typedef struct {
    PdecModel *model; /* the same function, with the new branches at zero */
    /* The parameters that may move. First come the unknowns; then the heads of PDEC_SMOOTH_UNITS units for each output
     * of a network, which change it smoothly by about its scale; then the model's own weights, which end the *tame*
     * columns; and last the heads of the units of high frequency. */
    size_t *columns;
    size_t count, unknown_count, smooth_count, tame_count;
} PdecTangent;

/* In units of its scale, which came from a guess that may be far below its value. */
double pdec_unknown_size(const PdecModel *model, size_t index);

/* Its size is bounded, whatever that of the networks. */
PdecTangent pdec_tangent_create(const PdecModel *model);
void pdec_tangent_destroy(const PdecTangent *tangent);

/* As pdec_engine_jacobian for a whole batch, with the tangent's model loaded, but for the tangent's columns alone. An
 * entry that is not finite becomes 0. */
void pdec_tangent_jacobian(const PdecTangent *tangent, PdecEngine *engine, const PdecBatch *batch, PdecRows rows,
                           double *jacobian, size_t stride);

#endif
