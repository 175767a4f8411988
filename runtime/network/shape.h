/* Networks with random weights: of the shape that the program states, or else of a given style and size. */
#ifndef PDEC_NETWORK_SHAPE_H
#define PDEC_NETWORK_SHAPE_H

#include "network/model.h"

/* What a program states of a network overrides the depth and the activations. */
typedef struct {
    size_t depth;              /* hidden layers */
    size_t first, rest;        /* their activations */
    double gain;               /* the first layer's slope, or frequency, in features that span [-1, 1] */
    double head;               /* the size of the first outputs, in units of their scales */
    double spread;             /* the gain of the hidden layers after the first; 0 is 1 */
    bool is_imposed;           /* its depth and size replace stated ones too */
    const double *frequencies; /* nullptr, or a factor on the gain for each feature of each network in turn */
} PdecStyle;

/* Where a network's features start among those of all networks; for the number of networks, how many there are. */
size_t pdec_first_feature(const PdecProgram *program, size_t network);

/* Whether some network's shape is the runtime's to choose. */
bool pdec_shape_is_free(const PdecProgram *program);

/* The networks of free shape share about `parameters` weights. */
PdecModel *pdec_shape_create(const PdecProgram *program, PdecStyle style, size_t parameters, uint64_t key);

/* Small networks whose outputs vary by about 1 over the box, the same for every seed. Stated shapes will not do for
 * that: through many layers a random signal may fade. */
PdecModel *pdec_shape_probe(const PdecProgram *program);

/* The same function on wider layers: new units read their inputs at random, and no old unit reads them yet. */
PdecModel *pdec_shape_widen(const PdecModel *model, PdecStyle style, size_t parameters, uint64_t key);

/* Multiplies the weights by which the heads make one output. */
void pdec_shape_scale_head(PdecModel *model, size_t output, double factor);

#endif
