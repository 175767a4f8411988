#include "points/instance.h"

#include "base/file.h"
#include "base/memory.h"
#include "points/coverage.h"
#include "points/externals.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static PdecTable *open_table(const PdecProgram *program, const PdecFile *file, const PdecFileContent *content,
                             PdecDiagnostics *diagnostics) {
    if (content && content->bytes)
        return pdec_table_create(content->path, content->bytes, content->size);
    char *beside = pdec_path_beside(program->path, file->path);
    const char *path = content ? content->path : beside;
    const PdecMessage origin = {.file = pdec_program_text(program),
                                .span = file->span,
                                .help = strcmp(path, beside) != 0 ? nullptr
                                                                  : "a path is relative to the folder of the program"};
    PdecTable *table = pdec_table_open(path, origin, diagnostics);
    free(beside);
    return table;
}

static void open_tables(PdecInstance *instance, const PdecFileContent *files, PdecDiagnostics *diagnostics) {
    const PdecProgram *program = instance->program;
    for (size_t i = 0; i < program->file_count; i++)
        if (!files || files[i].path)
            instance->tables[i] = open_table(program, &program->files[i], files ? &files[i] : nullptr, diagnostics);
}

static void prepare(PdecInstance *instance, const double *given) {
    const PdecProgram *program = instance->program;
    double *values = PDEC_NEW(double, program->constant_total + PDEC_MAX_LANES);
    for (size_t i = 0; i < program->constant_total; i++)
        values[i] = given ? given[i] : NAN;
    instance->code->maps[program->prepare](&instance->context, values, 1, (double *)instance->context.scalars, 1,
                                           nullptr);
    free(values);
}

static void check_ranges(const PdecInstance *instance, PdecDiagnostics *diagnostics) {
    const PdecProgram *program = instance->program;
    for (size_t i = 0; i < program->coordinate_count; i++) {
        const PdecCoordinate *coordinate = &program->coordinates[i];
        const PdecRange range = pdec_range(instance, i);
        if (!(range.size > 0 && isfinite(range.size)))
            pdec_report(diagnostics,
                        (PdecMessage){.file = pdec_program_text(program),
                                      .span = coordinate->span,
                                      .help = "a range needs two finite ends, the lower one first"},
                        "the range of `%s` is [%g, %g]", coordinate->name, range.low, range.high);
    }
}

static void load_externals(PdecInstance *instance, PdecDiagnostics *diagnostics) {
    const PdecExternals *externals = instance->context.externals;
    for (size_t i = 0; i < instance->program->external_count; i++) {
        const PdecExternal *external = &instance->program->externals[i];
        if (external->file != PDEC_NONE && !instance->tables[external->file])
            continue;
        if (external->kind == PDEC_FIELD)
            externals->fields[i] = pdec_field_read(instance, external, diagnostics);
        else if (external->kind == PDEC_POLYGON)
            externals->polygons[i] = pdec_polygon_read(instance, external, diagnostics);
    }
}

/* Constants may read fields, and polygons may read constants, so `prepare` runs before and after they are loaded. */
static bool settle(PdecInstance *instance, const double *given, const PdecFileContent *files,
                   PdecDiagnostics *diagnostics) {
    const size_t errors = diagnostics->error_count;
    open_tables(instance, files, diagnostics);
    prepare(instance, given);
    check_ranges(instance, diagnostics);
    if (diagnostics->error_count > errors)
        return false;
    load_externals(instance, diagnostics);
    if (diagnostics->error_count > errors)
        return false;
    prepare(instance, given);
    prepare(instance, given); /* a fixed point is tested against the domain as the pass before left it */
    pdec_check_field_extents(instance, diagnostics);
    return diagnostics->error_count == errors;
}

PdecInstance *pdec_instance_create(const PdecProgram *program, const PdecCode *code, const double *given,
                                   const PdecFileContent *files, PdecDiagnostics *diagnostics) {
    PdecExternals *externals = PDEC_NEW(PdecExternals, 1);
    PdecInstance *instance = PDEC_NEW(PdecInstance, 1);
    *externals = (PdecExternals){instance, PDEC_NEW(PdecField *, program->external_count),
                                 PDEC_NEW(PdecPolygon *, program->external_count)};
    *instance = (PdecInstance){program,
                               code,
                               {PDEC_NEW(double, program->scalar_count), pdec_externals_call, externals},
                               PDEC_NEW(PdecTable *, program->file_count),
                               PDEC_NEW(PdecSheet, program->file_count),
                               nullptr};
    if (settle(instance, given, files, diagnostics))
        return instance;
    pdec_instance_destroy(instance);
    return nullptr;
}

void pdec_instance_destroy(PdecInstance *instance) {
    if (!instance)
        return;
    PdecExternals *externals = (PdecExternals *)instance->context.externals;
    for (size_t i = 0; i < instance->program->external_count; i++) {
        pdec_field_destroy(externals->fields[i]);
        pdec_polygon_destroy(externals->polygons[i]);
    }
    for (size_t i = 0; i < instance->program->file_count; i++) {
        pdec_table_destroy(instance->tables[i]);
        pdec_sheet_destroy(&instance->sheets[i]);
    }
    free((void *)externals->fields);
    free((void *)externals->polygons);
    free(externals);
    free((void *)instance->context.scalars);
    free((void *)instance->tables);
    free(instance->sheets);
    free(instance);
}

PdecRange pdec_range(const PdecInstance *instance, size_t axis) {
    const PdecCoordinate *coordinate = &instance->program->coordinates[axis];
    const double low = pdec_scalar(instance, coordinate->low), high = pdec_scalar(instance, coordinate->high);
    const double size = high - low, noise = 1e-14 * size + 2 * DBL_EPSILON * fmax(-low, high);
    return (PdecRange){
        low, high, size, noise, 1e-9 * size + noise, coordinate->role == PDEC_SPACE, coordinate->periodic};
}

void pdec_map_run(const PdecInstance *instance, size_t map, const double *columns, size_t column_stride, double *rows,
                  size_t row_stride, size_t count) {
    for (size_t i = 0; i < count; i += instance->code->layers.lanes)
        instance->code->maps[map](&instance->context, columns + i, column_stride, rows + i, row_stride, nullptr);
}
