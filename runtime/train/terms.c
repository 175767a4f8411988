#include "train/terms.h"

#include "points/domain.h"

bool pdec_kernel_reads(const PdecProgram *program, size_t kernel, size_t network) {
    for (size_t s = 0; s < program->kernels[kernel].site_count; s++)
        if (program->kernels[kernel].sites[s].network == network)
            return true;
    return false;
}

bool pdec_kernel_integrates(const PdecProgram *program, size_t kernel) {
    for (size_t i = 0; i < program->kernels[kernel].input_count; i++)
        if (program->inputs[program->kernels[kernel].inputs[i]].kind == PDEC_INTEGRAL)
            return true;
    return false;
}

bool pdec_term_is_objective(const PdecTerm *term) {
    return term->kind == PDEC_DATA || term->kind == PDEC_MINIMIZE;
}

bool pdec_term_is_enforced(const PdecTerm *term, PdecMethodKind method) {
    return method != PDEC_FIT && term->kind != PDEC_REFERENCE && !pdec_term_is_objective(term);
}

char *pdec_point_describe(const PdecProgram *program, size_t term, const double *point) {
    return pdec_point_text(program, program->places[program->terms[term].place].uses, point);
}
