/* A term's natural size is a guess at the violation that would matter. In two cases the guess is far off, and the
 * outputs' estimated errors say what the violation does. */
#ifndef PDEC_RUN_REVIEW_H
#define PDEC_RUN_REVIEW_H

#include "run/verdict.h"

/* Replaces `relative` and `holds` of a term that fails only at a singular corner and does no harm, and of one that
 * seems to hold and yet moves the solution far. */
void pdec_review_terms(const PdecInstance *instance, const PdecEstimate *estimate, PdecTermVerdict *terms);

#endif
