#include "train/blame.h"

#include "base/memory.h"
#include "points/domain.h"
#include "train/measure.h"

#include <math.h>
#include <stdlib.h>

static size_t first_failure(const PdecTraining *training, const PdecBatch *points) {
    const size_t components = training->instance->program->kernels[points->kernel].component_count;
    double *values = pdec_batch_values(training, points);
    size_t failure = PDEC_NONE;
    for (size_t c = 0; c < components; c++)
        for (size_t i = 0; i < pdec_min(points->count, failure); i++)
            failure = isfinite(values[c * points->stride + i]) ? failure : i;
    free(values);
    return failure;
}

static bool blame(const PdecTraining *training, const PdecAudit *audit, const PdecBatch *points, size_t failure,
                  PdecDiagnostics *diagnostics) {
    const PdecProgram *program = training->instance->program;
    PdecBatch *batch = pdec_batch_create(program, audit->kernel, 1);
    pdec_batch_gather(training->instance, batch, points, &failure);
    double *values = pdec_batch_values(training, batch);
    const double value = values[audit->component * batch->stride];
    if (!isfinite(value)) {
        double coordinates[PDEC_MAX_COORDINATES];
        pdec_batch_point(program, points, failure, coordinates);
        char *point = pdec_point_text(program, program->places[audit->place].uses, coordinates);
        pdec_report(
            diagnostics,
            (PdecMessage){.file = pdec_program_text(program),
                          .span = audit->span,
                          .help = "keep the point out with `where` or `if`, or multiply the term through; a network's "
                                  "first values can have either sign, so write a positive one as `exp(N)`"},
            "`%s` is %s%s, so `%s` cannot be trained", audit->subject, isnan(value) ? "not a number" : "infinite",
            point, program->terms[audit->term].name);
        free(point);
    }
    free(values);
    pdec_batch_destroy(batch);
    return !isfinite(value);
}

static bool is_suspect(const PdecAudit *audit, size_t term) {
    return audit->kind == PDEC_AUDIT_FINITE && audit->term == term;
}

bool pdec_term_blame(const PdecTraining *training, size_t term, PdecDiagnostics *diagnostics) {
    const PdecProgram *program = training->instance->program;
    const PdecAudit *audit = program->audits, *const end = audit + program->audit_count;
    while (audit < end && !is_suspect(audit, term))
        audit++;
    if (audit == end)
        return false;
    const PdecSource *source = training->sources[term];
    PdecBatch *points = pdec_fresh_points(source, pdec_dense_count(training, source, program->terms[term].kernel));
    const size_t failure = first_failure(training, points);
    bool is_found = false;
    for (; audit < end && failure != PDEC_NONE && !is_found; audit++)
        is_found = is_suspect(audit, term) && blame(training, audit, points, failure, diagnostics);
    pdec_batch_destroy(points);
    return is_found;
}
