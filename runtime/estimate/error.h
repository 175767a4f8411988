/* What a correction comes to in one output or unknown. */
#ifndef PDEC_ESTIMATE_ERROR_H
#define PDEC_ESTIMATE_ERROR_H

#include "estimate/correction.h"
#include "estimate/response.h"

/* Each is an rms in the response's units. */
typedef struct {
    double shift; /* what the correction changes */
    double noise; /* the standard deviation that noise in the data brings */
    double total; /* both, with what the correction leaves and with rounding */
    double norm;  /* of the corrected values: a model that has collapsed is no measure of its own error */
} PdecError;

PdecError pdec_error_of(const PdecLinear *linear, const PdecCorrection *correction, const PdecResponse *response);

/* The constraint whose violation does most to the response's `shift`, or PDEC_NONE. */
size_t pdec_error_culprit(const PdecLinear *linear, const PdecCorrection *correction, const PdecResponse *response);

#endif
