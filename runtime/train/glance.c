#include "train/glance.h"

#include "base/memory.h"
#include "train/blame.h"
#include "train/measure.h"

#include <math.h>
#include <stdlib.h>

enum {
    QUICK_POINTS = 512 /* of each term */
};

static size_t quick_count(const PdecTraining *training, size_t term) {
    const size_t kernel = training->instance->program->terms[term].kernel;
    return pdec_min(QUICK_POINTS, pdec_dense_count(training, training->sources[term], kernel));
}

bool pdec_terms_are_finite(const PdecTraining *training, PdecDiagnostics *diagnostics) {
    const PdecProgram *program = training->instance->program;
    const size_t errors = diagnostics->error_count;
    for (size_t t = 0; t < program->term_count; t++) {
        if (!training->sources[t] || pdec_term_blame(training, t, diagnostics))
            continue;
        const PdecMeasure measure = pdec_term_measure(training, t, quick_count(training, t), false);
        if (isfinite(measure.rms))
            continue;
        char *point = pdec_point_describe(program, t, measure.worst);
        pdec_report(diagnostics,
                    (PdecMessage){.file = pdec_program_text(program),
                                  .span = program->terms[t].span,
                                  .help = "look for a division by zero, or a `log`, `sqrt` or power of a value that is "
                                          "not positive; a network's first values can have either sign"},
                    "`%s` is %s%s before training starts", program->terms[t].name,
                    isnan(measure.rms) ? "not a number" : "infinite", point);
        free(point);
    }
    return diagnostics->error_count == errors;
}

static bool is_within(const PdecTraining *training, const PdecSettings *settings, bool is_dense) {
    const PdecProgram *program = training->instance->program;
    const bool has_clash = pdec_conditions_clash(training, is_dense ? SIZE_MAX : QUICK_POINTS);
    size_t enforced = 0, measured = 0;
    for (size_t t = 0; t < program->term_count; t++)
        enforced += pdec_term_is_enforced(&program->terms[t], settings->method);
    for (size_t t = 0; t < program->term_count; t++) {
        const PdecTerm *term = &program->terms[t];
        if (enforced ? !pdec_term_is_enforced(term, settings->method) : term->kind != PDEC_DATA)
            continue;
        const size_t count =
            is_dense ? pdec_dense_count(training, training->sources[t], term->kernel) : quick_count(training, t);
        if (!(pdec_term_measure(training, t, count, has_clash).relative < settings->tolerance))
            return false;
        measured++;
    }
    return measured > 0;
}

bool pdec_terms_meet_tolerance(const PdecTraining *training, const PdecSettings *settings) {
    return is_within(training, settings, false) && is_within(training, settings, true);
}
