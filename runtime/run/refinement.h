/* Whether `integral(f, s, a, b)` has enough nodes: it is worked out again with twice as many. */
#ifndef PDEC_RUN_REFINEMENT_H
#define PDEC_RUN_REFINEMENT_H

#include "run/verdict.h"

/* Fills in the verdict's coarse integrals, for the model that is loaded. */
void pdec_check_integrals(const PdecJudge *judge, const PdecTraining *training, PdecVerdict *verdict);

#endif
