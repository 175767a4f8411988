/* Whether the terms leave an output or an unknown free. */
#ifndef PDEC_ESTIMATE_FREEDOM_H
#define PDEC_ESTIMATE_FREEDOM_H

#include "estimate/response.h"

typedef struct {
    /* How much the terms notice the cheapest change of the response by its own size, relative to a smooth change of
     * everything. It is infinite where they plainly hold the response. */
    double noticed;
    size_t point; /* at which that change is largest */
} PdecSlack;

/* For a problem that is factored, with the tangent's model loaded. */
PdecSlack pdec_find_slack(const PdecLinear *linear, const PdecResponse *response);

#endif
