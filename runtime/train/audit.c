#include "train/audit.h"

#include "base/memory.h"
#include "points/domain.h"
#include "train/cover.h"
#include "train/measure.h"

#include <math.h>
#include <stdlib.h>

enum {
    AUDIT_POINTS = 1024,
    BISECTIONS = 40
};

constexpr double on_surface = 1e-9; /* of a range */

/* An audit's kernel on some points. */
typedef struct {
    const PdecInstance *instance;
    PdecBatch *batch;
    double *values; /* [component][point] */
} Probe;

static Probe probe_create(const PdecInstance *instance, size_t kernel, size_t count) {
    PdecBatch *batch = pdec_batch_create(instance->program, kernel, count);
    return (Probe){instance, batch,
                   PDEC_NEW(double, instance->program->kernels[kernel].component_count * batch->stride)};
}

static void probe_destroy(const Probe *probe) {
    pdec_batch_destroy(probe->batch);
    free(probe->values);
}

static void probe_run(const Probe *probe) {
    const PdecBatch *batch = probe->batch;
    pdec_map_run(probe->instance, probe->instance->program->kernels[batch->kernel].residual, batch->columns,
                 batch->stride, probe->values, batch->stride, batch->count);
}

static const double *probe_row(const Probe *probe, size_t component) {
    return probe->values + component * probe->batch->stride;
}

static char *describe_point(const PdecProgram *program, size_t place, const PdecBatch *batch, size_t index) {
    double point[PDEC_MAX_COORDINATES];
    pdec_batch_point(program, batch, index, point);
    return pdec_point_text(program, program->places[place].uses, point);
}

static PdecMessage message_for(const PdecProgram *program, const PdecAudit *audit, const char *help) {
    return (PdecMessage){.file = pdec_program_text(program), .span = audit->span, .help = help};
}

static bool stays_in_range(const Probe *probe, const PdecAudit *audit, PdecDiagnostics *diagnostics) {
    const PdecInstance *instance = probe->instance;
    const double *outside = probe_row(probe, audit->component);
    size_t worst = 0;
    for (size_t i = 0; i < probe->batch->count; i++)
        worst = outside[i] > outside[worst] || isnan(outside[worst]) ? i : worst;
    if (!(outside[worst] > on_surface))
        return true;
    const PdecRange range = pdec_range(instance, audit->coordinate);
    char *point = describe_point(instance->program, audit->place, probe->batch, worst);
    pdec_report(diagnostics,
                message_for(instance->program, audit,
                            "keep the call inside with `where` or `if`, as in `if(t < 1, history, u(t - 1))`"),
                "`%s` takes `%s` outside its range [%g, %g]: to %.3g%s", audit->subject,
                instance->program->coordinates[audit->coordinate].name, range.low, range.high,
                probe_row(probe, audit->component + 1)[worst], point);
    free(point);
    return false;
}

static bool stays_in_domain(const Probe *probe, const PdecAudit *audit, PdecDiagnostics *diagnostics) {
    const bool strays = *probe_row(probe, audit->component) > 0;
    if (strays)
        pdec_report(diagnostics, message_for(probe->instance->program, audit, PDEC_STRAY_HELP),
                    "`%s` calls a network outside the domain", audit->subject);
    return !strays;
}

/* In units of the box. */
static double squared_distance(const Probe *probe, size_t i, size_t j) {
    double sum = 0;
    for (size_t c = 0; c < probe->instance->program->coordinate_count; c++) {
        const double *column = pdec_batch_column(probe->batch, c);
        const double step = (column[i] - column[j]) / pdec_range(probe->instance, c).size;
        sum += step * step;
    }
    return sum;
}

/* For each point below the level, the nearest one above it, if the two are neighbours: points on either side of a gap
 * in the place say nothing of the place itself. Returns the number of pairs. */
static size_t find_crossings(const Probe *probe, const double *level, size_t *below, size_t *above) {
    const size_t count = probe->batch->count;
    double *distances = PDEC_NEW(double, count), spacing = 0;
    for (size_t i = 0; i < count; i++) {
        double nearest = INFINITY;
        distances[i] = INFINITY;
        for (size_t j = 0; j < count; j++) {
            const double distance = j == i ? (double)INFINITY : squared_distance(probe, i, j);
            nearest = fmin(nearest, distance);
            if (level[i] < 0 && level[j] > 0 && distance < distances[i]) {
                distances[i] = distance;
                above[i] = j;
            }
        }
        spacing = fmax(spacing, nearest);
    }
    size_t pairs = 0;
    for (size_t i = 0; i < count; i++)
        if (isfinite(distances[i]) && distances[i] <= 4 * spacing) {
            below[pairs] = i;
            above[pairs++] = above[i];
        }
    free(distances);
    return pairs;
}

/* Leaves `middle` where the level is 0 between each pair of points. */
static void bisect(const Probe *probe, const Probe *middle, size_t component, const size_t *below,
                   const size_t *above) {
    const size_t given = probe->instance->program->coordinate_count + probe->batch->input_count;
    double *shares = PDEC_NEW(double, middle->batch->count);
    for (int round = 1; round <= BISECTIONS; round++) {
        for (size_t i = 0; i < middle->batch->count; i++) {
            shares[i] += ldexp(round == 1 || probe_row(middle, component)[i] < 0 ? 1 : -1, -round);
            for (size_t c = 0; c < given; c++) {
                const double *column = pdec_batch_column(probe->batch, c);
                pdec_batch_column(middle->batch, c)[i] =
                    column[below[i]] + shares[i] * (column[above[i]] - column[below[i]]);
            }
        }
        pdec_batch_hoist(probe->instance, middle->batch);
        probe_run(middle);
    }
    free(shares);
}

/* The two branches of a continuous `if` differ everywhere but at the switch itself. */
static size_t find_jump(const Probe *probe, const Probe *middle, size_t component) {
    double largest = 0;
    for (size_t i = 0; i < probe->batch->count; i++)
        if (isfinite(probe_row(probe, component)[i]))
            largest = fmax(largest, probe_row(probe, component)[i]);
    for (size_t i = 0; i < middle->batch->count && largest > 0; i++)
        if (probe_row(middle, component)[i] > 1e-6 * largest)
            return i;
    return PDEC_NONE;
}

static bool is_smooth(const Probe *probe, const PdecAudit *audit, PdecDiagnostics *diagnostics) {
    const PdecProgram *program = probe->instance->program;
    size_t *below = PDEC_NEW(size_t, probe->batch->count), *above = PDEC_NEW(size_t, probe->batch->count);
    const size_t pairs = find_crossings(probe, probe_row(probe, audit->component), below, above);
    const Probe middle = probe_create(probe->instance, audit->kernel, pairs);
    bisect(probe, &middle, audit->component, below, above);
    const size_t jump = find_jump(probe, &middle, audit->component + 1);
    if (jump != PDEC_NONE) {
        char *point = describe_point(program, audit->place, middle.batch, jump);
        PdecMessage message =
            message_for(program, audit,
                        "give each side a network of its own, joined as in `equation [a, k1*a_x] = "
                        "[b, k2*b_x] where x = 0.5`; or make the flux an unknown: `q = k*u_x` and `q_x = f`");
        message.label = "the derivative would drop a delta function there";
        pdec_report(diagnostics, message, "this differentiates across a jump%s", point);
        free(point);
    }
    probe_destroy(&middle);
    free(below);
    free(above);
    return jump == PDEC_NONE;
}

/* The audits from `first` to `end` share a kernel. A place without points is reported by whoever trains on it. */
static void audit_kernel(const PdecInstance *instance, const PdecAudit *first, const PdecAudit *end,
                         PdecDiagnostics *diagnostics) {
    const size_t kernel = first->term == PDEC_NONE ? first->kernel : instance->program->terms[first->term].kernel;
    PdecSource *source = pdec_source_create(instance, first->place, kernel, &(PdecDiagnostics){});
    if (!source)
        return;
    PdecBatch *points = pdec_fresh_points(source, AUDIT_POINTS);
    const Probe probe = probe_create(instance, first->kernel, points->count);
    pdec_batch_gather(instance, probe.batch, points, nullptr);
    probe_run(&probe);
    const bool is_continuum = pdec_source_extent(source).size == 0;
    bool is_valid = true;
    for (const PdecAudit *audit = first; is_valid && audit < end; audit++)
        is_valid = audit->kind == PDEC_AUDIT_RANGE   ? stays_in_range(&probe, audit, diagnostics)
                   : audit->kind == PDEC_AUDIT_STRAY ? stays_in_domain(&probe, audit, diagnostics)
                                                     : !is_continuum || is_smooth(&probe, audit, diagnostics);
    probe_destroy(&probe);
    pdec_batch_destroy(points);
    pdec_source_destroy(source);
}

bool pdec_audit_places(const PdecInstance *instance, PdecDiagnostics *diagnostics) {
    const PdecProgram *program = instance->program;
    const size_t errors = diagnostics->error_count;
    for (size_t first = 0, end = 0; first < program->audit_count; first = end) {
        const PdecAudit *audit = &program->audits[first];
        while (end < program->audit_count && program->audits[end].kernel == audit->kernel)
            end++;
        if (audit->kind == PDEC_AUDIT_COVER)
            pdec_audit_cover(instance, audit, diagnostics);
        else if (audit->kind != PDEC_AUDIT_FINITE)
            audit_kernel(instance, audit, &program->audits[end], diagnostics);
    }
    return diagnostics->error_count == errors;
}
