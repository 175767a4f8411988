/* A shape that was read from a file must pass this check before it becomes a model. */
#ifndef PDEC_NETWORK_LAYERS_FIT_H
#define PDEC_NETWORK_LAYERS_FIT_H

#include "network/model.h"

enum {
    PDEC_MAX_READ_WIDTH = 1 << 20 /* keeps the count of weights from overflowing */
};

/* Whether the engine can run these layers for that program. */
bool pdec_layers_fit(const PdecProgram *program, const PdecLayer *layers, size_t count);

#endif
