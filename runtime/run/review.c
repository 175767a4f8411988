#include "run/review.h"

#include "base/memory.h"
#include "base/random.h"
#include "points/domain.h"

#include <stdlib.h>

enum {
    NEIGHBOURS = 64
};

/* A violation whose mean is this far below the limit that its rms passes lies in a small part of its place. */
constexpr double confined = PDEC_HOLDING_LIMIT / 5;

/* Of the box. */
constexpr double nearby = 0.02;

/* Well above the limit, since an estimate can be a few times too large. */
constexpr double harmful = 4 * PDEC_HOLDING_LIMIT;

static bool is_near_boundary(const PdecInstance *instance, const bool *uses, const double *point) {
    const PdecProgram *program = instance->program;
    double *neighbours = PDEC_NEW(double, program->coordinate_count *NEIGHBOURS);
    for (size_t axis = 0; axis < program->coordinate_count; axis++) {
        const PdecRange range = pdec_range(instance, axis);
        const double reach = range.is_space && !range.is_periodic ? nearby * range.size : 0;
        for (size_t i = 0; i < NEIGHBOURS; i++)
            neighbours[axis * NEIGHBOURS + i] = point[axis] + reach * (2 * pdec_uniform(axis, i) - 1);
    }
    bool inside[NEIGHBOURS], is_near = false;
    pdec_domain_contains(instance, uses, neighbours, NEIGHBOURS, inside);
    for (size_t i = 0; i < NEIGHBOURS; i++)
        is_near |= !inside[i];
    free(neighbours);
    return is_near;
}

/* A line has no corners. */
static bool fails_at_corner(const PdecInstance *instance, const PdecTerm *term, const PdecTermVerdict *verdict) {
    const bool *uses = instance->program->places[term->place].uses;
    size_t spanned = 0;
    for (size_t axis = 0; axis < instance->program->coordinate_count; axis++)
        spanned += uses[axis] && instance->program->coordinates[axis].role != PDEC_PARAMETER;
    return !verdict->holds && spanned > 1 && isfinite(verdict->measure.relative) &&
           verdict->measure.spread < confined && is_near_boundary(instance, uses, verdict->measure.worst);
}

/* Infinite where some output has no estimate, or there is none. A free constant is nobody's error. */
static double largest_doubt(const PdecEstimate *estimate) {
    double largest = 0;
    for (const PdecOutputEstimate *output = estimate->outputs; output < estimate->outputs + estimate->output_count;
         output++)
        if (output->freedom != PDEC_FREE_CONSTANT)
            largest = isnan(output->doubt) ? (double)INFINITY : fmax(largest, output->doubt);
    return largest > 0 ? largest : (double)INFINITY;
}

static void revise(PdecTermVerdict *verdict, double relative) {
    verdict->plain = verdict->measure.relative;
    verdict->measure.relative = relative;
    verdict->holds = relative < PDEC_HOLDING_LIMIT;
}

void pdec_review_terms(const PdecInstance *instance, const PdecEstimate *estimate, PdecTermVerdict *terms) {
    const PdecProgram *program = instance->program;
    const double doubt = largest_doubt(estimate);
    /* Beside an objective, a correction need not be the fault of any constraint. */
    bool looks_solved = true;
    for (size_t t = 0; t < program->term_count; t++) {
        const PdecTerm *term = &program->terms[t];
        if (term->kind == PDEC_REFERENCE)
            continue;
        if (!pdec_term_is_objective(term) && doubt < PDEC_HOLDING_LIMIT && fails_at_corner(instance, term, &terms[t]))
            revise(&terms[t], fmax(doubt, terms[t].measure.spread));
        looks_solved &= !pdec_term_is_objective(term) && terms[t].holds;
    }
    if (looks_solved && estimate->culprit != PDEC_NONE && estimate->outputs[estimate->moved].shift > harmful)
        revise(&terms[estimate->culprit], fmin(estimate->outputs[estimate->moved].shift, 1));
}
