#include "train/cover.h"

#include "base/arena.h"
#include "train/measure.h"

#include <math.h>

enum {
    COVER_POINTS = 1024
};

/* 2 * coordinate for its low face and one more for its high one; PDEC_NONE off the box. */
static size_t face_of(const PdecInstance *instance, const PdecBatch *batch, size_t point) {
    for (size_t c = 0; c < instance->program->coordinate_count; c++) {
        const PdecRange range = pdec_range(instance, c);
        const double value = pdec_batch_column(batch, c)[point];
        if (range.is_space && fmin(value - range.low, range.high - value) <= range.slack)
            return 2 * c + (range.high - value <= range.slack);
    }
    return PDEC_NONE;
}

/* Names each face of the box that has some of the points, and one point of the rest. */
static const char *describe_parts(const PdecInstance *instance, const PdecBatch *batch, PdecArena *arena) {
    const PdecProgram *program = instance->program;
    bool is_bare[2 * PDEC_MAX_COORDINATES] = {false};
    size_t inner = PDEC_NONE;
    for (size_t i = 0; i < batch->count; i++) {
        const size_t face = face_of(instance, batch, i);
        if (face == PDEC_NONE)
            inner = i;
        else
            is_bare[face] = true;
    }
    const char *text = "";
    for (size_t face = 0; face < 2 * program->coordinate_count; face++) {
        const PdecRange range = pdec_range(instance, face / 2);
        if (is_bare[face])
            text = pdec_arena_format(arena, "%s%s on %s = %g", text, *text ? "," : "",
                                     program->coordinates[face / 2].name, face % 2 ? range.high : range.low);
    }
    const char *lead = *text ? ", near" : " near";
    for (size_t c = 0; inner != PDEC_NONE && c < program->coordinate_count; c++)
        if (program->coordinates[c].role == PDEC_SPACE) {
            text = pdec_arena_format(arena, "%s%s %s = %.3g", text, lead, program->coordinates[c].name,
                                     pdec_batch_column(batch, c)[inner]);
            lead = " and";
        }
    return text;
}

void pdec_audit_cover(const PdecInstance *instance, const PdecAudit *audit, PdecDiagnostics *diagnostics) {
    const PdecProgram *program = instance->program;
    PdecSource *source = pdec_source_create(instance, audit->place, audit->kernel, &(PdecDiagnostics){});
    if (!source)
        return;
    size_t spanned = 0;
    for (size_t c = 0; c < program->coordinate_count; c++)
        spanned += program->places[audit->place].uses[c];
    if (pdec_source_extent(source).dimension + 1 >= spanned) {
        PdecArena *arena = pdec_arena_create();
        PdecBatch *points = pdec_fresh_points(source, COVER_POINTS);
        const PdecMessage message = {
            .is_warning = true,
            .file = pdec_program_text(program),
            .span = audit->span,
            .help = "an equation assumes nothing there; add a term such as `boundary dn(u) = 0 otherwise`, unless "
                    "it is an outflow, the free edge of an energy, or built in"};
        pdec_report(diagnostics, message, "no term covers the boundary%s", describe_parts(instance, points, arena));
        pdec_batch_destroy(points);
        pdec_arena_destroy(arena);
    }
    pdec_source_destroy(source);
}
