/* Pictures of how well a model meets a term. */
#ifndef PDEC_RESULTS_PICTURE_RESIDUALS_H
#define PDEC_RESULTS_PICTURE_RESIDUALS_H

#include "results/picture/slice.h"

/* For a reference, the error, and on a line both sides. For data, the prediction against the table, and the misfit.
 * For the others, the residual or violation over the term's place. `evaluator` is of the term's place and kernel. */
void album_add_term(Album *album, const PdecEvaluator *evaluator, const PdecTerm *term);

#endif
