/* How an output or an unknown follows a change. */
#ifndef PDEC_ESTIMATE_RESPONSE_H
#define PDEC_ESTIMATE_RESPONSE_H

#include "estimate/linear.h"
#include "output/evaluator.h"

/* Each point's entries carry the root of its weight, so that a length is an rms. */
typedef struct {
    size_t order, count;
    PdecBatch *batch; /* nullptr for an unknown */
    double *matrix;   /* [column][point] */
    double *values;
    double size;   /* its spread or, if that is more, what smooth changes of all that trains would make of it */
    double length; /* of a typical row of the matrix, before the columns were scaled */
} PdecResponse;

/* With the tangent's model loaded. */
PdecResponse pdec_response_of_output(const PdecLinear *linear, const PdecEvaluator *evaluator, size_t kernel);
PdecResponse pdec_response_of_unknown(const PdecLinear *linear, size_t index);
void pdec_response_destroy(const PdecResponse *response);

/* Takes the mean over the points out of every change. */
void pdec_response_centre(const PdecResponse *response);

/* The rms effect of a change. `effects` receives it for each point, or is nullptr. */
double pdec_response_effect(const PdecResponse *response, const double *change, double *effects);

/* The change that raises a mix of the response's points most for what it costs. */
void pdec_response_ask(const PdecLinear *linear, const PdecResponse *response, const double *mix, double *change);

#endif
