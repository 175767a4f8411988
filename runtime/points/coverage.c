#include "points/coverage.h"

#include "base/memory.h"
#include "points/externals.h"
#include "points/locus.h"

#include <math.h>
#include <stdlib.h>

enum {
    SURVEY_POINTS = 4096
};

static PdecPoints survey(const PdecInstance *instance, PdecRegion region) {
    bool uses[PDEC_MAX_COORDINATES];
    for (size_t i = 0; i < PDEC_MAX_COORDINATES; i++)
        uses[i] = true;
    PdecLocus *locus =
        pdec_locus_create(instance, &(PdecPlace){.region = region, .where = PDEC_NONE, .uses = uses}, nullptr);
    const PdecPoints points =
        locus->dimension ? pdec_locus_sample(locus, SURVEY_POINTS, 0, (PdecWindow){.begin = -INFINITY, .end = INFINITY})
                         : pdec_locus_quadrature(locus, 0);
    pdec_locus_destroy(locus);
    return points;
}

/* How far the domain reaches along the coordinate. */
static void find_extent(const PdecInstance *instance, size_t axis, double *low, double *high) {
    *low = INFINITY;
    *high = -INFINITY;
    for (size_t pass = 0; pass < 2; pass++) {
        const PdecPoints points = survey(instance, pass ? PDEC_BOUNDARY : PDEC_INTERIOR);
        for (size_t i = 0; i < points.count; i++) {
            *low = fmin(*low, pdec_points_row(&points, i)[1 + axis]);
            *high = fmax(*high, pdec_points_row(&points, i)[1 + axis]);
        }
        free(points.rows);
    }
}

static void check_axis(const PdecInstance *instance, const PdecExternal *external, const PdecFieldAxis *axis,
                       size_t coordinate, PdecDiagnostics *diagnostics) {
    const PdecProgram *program = instance->program;
    const double first = axis->nodes[0], last = axis->nodes[axis->count - 1], slack = PDEC_ROUNDING * (last - first);
    double low = pdec_range(instance, coordinate).low, high = pdec_range(instance, coordinate).high;
    if (axis->period > 0 && last - first >= axis->period - slack)
        return;
    if ((low < first - slack || high > last + slack) && pdec_condition_reads(program, program->domain, coordinate))
        find_extent(instance, coordinate, &low, &high);
    if (low < first - slack || high > last + slack)
        pdec_report(diagnostics,
                    (PdecMessage){.file = pdec_program_text(program),
                                  .span = external->span,
                                  .help = "add rows at the domain's edges, or narrow the domain"},
                    "the grid of `%s` has `%s` from %.9g to %.9g, but the domain runs from %.9g to %.9g",
                    external->name, program->coordinates[coordinate].name, first, last, low, high);
}

void pdec_check_field_extents(const PdecInstance *instance, PdecDiagnostics *diagnostics) {
    for (size_t i = 0; i < instance->program->external_count; i++) {
        const PdecExternal *external = &instance->program->externals[i];
        const PdecField *field = instance->context.externals->fields[i];
        for (size_t j = 0; field && j < field->axis_count; j++)
            check_axis(instance, external, &field->axes[j], external->coordinates[j], diagnostics);
    }
}
