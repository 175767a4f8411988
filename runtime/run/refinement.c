#include "run/refinement.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

/* A smaller change leaves six digits alone. */
constexpr double quadrature_limit = 1e-6;

enum {
    QUADRATURE_POINTS = 128
};

/* The largest among the components of the rms change, over a term's natural size or else over the component's rms. */
static double refinement_change(const PdecTraining *training, const PdecSource *source, size_t refined, size_t term) {
    const size_t components = training->instance->program->kernels[refined].component_count;
    PdecBatch *batch = pdec_fresh_points(source, QUADRATURE_POINTS);
    double *coarse = pdec_batch_values(training, batch), *fine = pdec_sibling_values(training, batch, refined);
    double *sizes = PDEC_NEW(double, components), largest = 0;
    if (term != PDEC_NONE)
        pdec_term_sizes(training, term, batch, sizes);
    for (size_t c = 0; c < components; c++) {
        double change = 0, square = 0;
        for (size_t i = 0, at = c * batch->stride; i < batch->count; i++, at++) {
            change += batch->weights[i] * (fine[at] - coarse[at]) * (fine[at] - coarse[at]);
            square += batch->weights[i] * fine[at] * fine[at];
        }
        largest = fmax(largest, sqrt(change) / (term != PDEC_NONE ? sizes[c] : sqrt(square)));
    }
    free(sizes);
    free(fine);
    free(coarse);
    pdec_batch_destroy(batch);
    return largest;
}

static void note_coarse(PdecVerdict *verdict, PdecCoarseIntegral integral) {
    if (integral.change > quadrature_limit)
        verdict->coarse[verdict->coarse_count++] = integral;
}

void pdec_check_integrals(const PdecJudge *judge, const PdecTraining *training, PdecVerdict *verdict) {
    const PdecProgram *program = training->instance->program;
    verdict->coarse = PDEC_NEW(PdecCoarseIntegral, program->term_count + program->output_count);
    for (size_t t = 0; t < program->term_count; t++) {
        const PdecTerm *term = &program->terms[t];
        if (term->refined == PDEC_NONE)
            continue;
        const double change = judge->references[t]
                                  ? refinement_change(training, judge->references[t], term->refined, PDEC_NONE)
                                  : refinement_change(training, training->sources[t], term->refined, t);
        note_coarse(verdict, (PdecCoarseIntegral){term->name, term->span, change});
    }
    for (size_t o = 0; o < program->output_count; o++) {
        const PdecOutput *output = &program->outputs[o];
        if (output->refined == PDEC_NONE)
            continue;
        const double change =
            refinement_change(training, judge->outputs->evaluators[o].source, output->refined, PDEC_NONE);
        note_coarse(verdict, (PdecCoarseIntegral){output->name, output->span, change});
    }
}
