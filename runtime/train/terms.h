/* What the program alone says of its terms and their kernels. */
#ifndef PDEC_TRAIN_TERMS_H
#define PDEC_TRAIN_TERMS_H

#include "train/method.h"

/* Whether each point of the kernel brings an integral over space. */
bool pdec_kernel_integrates(const PdecProgram *program, size_t kernel);

bool pdec_kernel_reads(const PdecProgram *program, size_t kernel, size_t network);

bool pdec_term_is_objective(const PdecTerm *term);

/* Whether a stage of that method answers for the term holding. */
bool pdec_term_is_enforced(const PdecTerm *term, PdecMethodKind method);

/* As " at x = 0.5, t = 1", with the coordinates that the term's place spans, in a new string. */
char *pdec_point_describe(const PdecProgram *program, size_t term, const double *point);

/* How far a component's value is from holding, with its sign. */
static inline double pdec_violation(const PdecTerm *term, size_t component, double value) {
    return term->is_inequality && term->is_inequality[component] && value < 0 ? 0 : value;
}

#endif
