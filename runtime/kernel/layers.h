/* A tile's way through the layers of one call site, and back. For this room alone. */
#ifndef PDEC_KERNEL_LAYERS_H
#define PDEC_KERNEL_LAYERS_H

#include "kernel/pass.h"

/* Takes the buffers of the pass's layers from the workspace. */
void pdec_layers_prepare(Pass *pass);

/* From the site's features in the frames to its outputs there. */
void pdec_layers_forward(const Pass *pass, size_t site);

/* From the site's adjoints in the frames to the pass's derivatives. */
void pdec_layers_backward(const Pass *pass, size_t site);

/* In a pass for rows: zeroes the derivatives that no site writes, those by the unknowns and by other networks. */
void pdec_layers_clear_rest(const Pass *pass);

/* Moves a gradient pass's derivatives into `gradient`, in f64. */
void pdec_layers_drain(const Pass *pass, double *gradient);

#endif
