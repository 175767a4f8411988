/* A tile's way through the layers of one call site, and back. For this room alone. */
#ifndef PDEC_KERNEL_LAYERS_H
#define PDEC_KERNEL_LAYERS_H

#include "kernel/pass.h"

/* From the site's features in the frames to its outputs there. */
void pdec_layers_forward(const Pass *pass, size_t site);

/* From the site's adjoints in the frames to the pass's derivatives. */
void pdec_layers_backward(const Pass *pass, size_t site);

#endif
