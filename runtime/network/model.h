/* What training changes: the networks' shapes and weights, the unknowns, and the scalings that give them units. */
#ifndef PDEC_NETWORK_MODEL_H
#define PDEC_NETWORK_MODEL_H

#include "pdec/program.h"

/* In place of an activation: a linear layer that adds to the network's outputs. */
constexpr size_t PDEC_HEAD = PDEC_NONE;

/* A network is a sum of branches, and a branch is a run of layers that ends in a head. Each layer reads the one before
 * it, and the first of a branch reads the features. Weights are [input, then the bias][output], so a layer has
 * (inputs + 1) * outputs of them; the gates of a hidden layer follow, as [gate feature, then the bias][output]. */
typedef struct {
    size_t network;
    size_t outputs;
    size_t activation; /* an index into a site's rules, or PDEC_HEAD */
    bool is_frozen;    /* then so must be the layers before it in its branch */
    /* Derived: */
    size_t inputs;
    size_t offset;
    size_t gates; /* offset of the gates' weights, or PDEC_NONE */
    bool is_first;
} PdecLayer;

/* The user's value is offset + scale * the trained one. */
typedef struct {
    double offset, scale;
} PdecScaling;

typedef struct {
    const PdecProgram *program;
    PdecLayer *layers; /* by network */
    size_t layer_count;
    /* The unknowns come first, then the layers that train, then the frozen ones. */
    double *weights;
    size_t weight_count;
    size_t parameter_count; /* the leading weights that train: the length of a gradient */
    PdecScaling *unknowns;  /* for each component */
    PdecScaling *outputs;
} PdecModel;

/* Weights start at 0 and scalings at the identity. The layers' derived fields are filled in. */
PdecModel *pdec_model_create(const PdecProgram *program, const PdecLayer *layers, size_t layer_count);
PdecModel *pdec_model_copy(const PdecModel *model);
void pdec_model_destroy(PdecModel *model);

void pdec_model_copy_scalings(PdecModel *to, const PdecModel *from);

/* How many weights a layer has, with its gates. */
size_t pdec_layer_size(const PdecProgram *program, const PdecLayer *layer);

/* Component `index` of the unknowns, in the user's units. */
double pdec_model_unknown(const PdecModel *model, size_t index);

#endif
