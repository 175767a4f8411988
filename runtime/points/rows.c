#include "points/rows.h"

#include "base/memory.h"
#include "points/region.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const PdecInstance *instance;
    const PdecPlace *place;
    PdecRegionTest region;
    PdecGauge *gauge;
    const char **names;
    size_t name_count;
    size_t *coordinates, *inputs; /* the column of each of the program's, or PDEC_NONE */
    PdecTableRows *rows;
} Filter;

static size_t ask_for(Filter *filter, const char *name) {
    for (size_t i = 0; i < filter->name_count; i++)
        if (!strcmp(filter->names[i], name))
            return i;
    filter->names[filter->name_count] = name;
    return filter->name_count++;
}

static void ask_for_inputs(Filter *filter, const size_t *inputs, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const PdecInput *input = &filter->instance->program->inputs[inputs[i]];
        filter->inputs[inputs[i]] = input->kind == PDEC_COLUMN ? ask_for(filter, input->column) : PDEC_NONE;
    }
}

static void start_filter(Filter *filter, const PdecKernel *kernel) {
    const PdecProgram *program = filter->instance->program;
    const PdecPlace *place = filter->place;
    filter->names = PDEC_NEW(const char *, program->coordinate_count + program->input_count);
    filter->coordinates = PDEC_NEW(size_t, program->coordinate_count);
    filter->inputs = PDEC_NEW(size_t, program->input_count);
    bool is_known[PDEC_MAX_COORDINATES];
    for (size_t i = 0; i < program->coordinate_count; i++) {
        const PdecRange range = pdec_range(filter->instance, i);
        const bool is_pinned = program->coordinates[i].role == PDEC_TIME && place->region >= PDEC_FIRST_TIME;
        filter->coordinates[i] = place->columns[i] ? ask_for(filter, place->columns[i]) : PDEC_NONE;
        filter->rows->rests[i] = is_pinned && place->region == PDEC_LAST_TIME ? range.high : range.low;
        is_known[i] = is_pinned || place->columns[i];
    }
    filter->region = pdec_region_create(filter->instance, place->region == PDEC_BOUNDARY, place->where, is_known);
    filter->gauge = pdec_region_gauge(&filter->region);
    ask_for_inputs(filter, kernel->inputs, kernel->input_count);
    for (size_t i = 0; i < filter->region.level_count; i++) {
        const PdecLevel *level = &program->levels[filter->region.levels[i]];
        ask_for_inputs(filter, level->inputs, level->input_count);
    }
}

static double *column(const Filter *filter, size_t index) {
    return index == PDEC_NONE ? NULL : filter->rows->table.values + index * filter->rows->table.stride;
}

static void load_lanes(const Filter *filter, size_t slot, const double *values, size_t first, size_t lanes) {
    for (size_t lane = 0; lane < PDEC_MAX_LANES; lane++)
        filter->gauge->columns[slot * PDEC_MAX_LANES + lane] = values ? values[first + pdec_min(lane, lanes - 1)]
                                                               : slot < filter->gauge->axis_count
                                                                   ? filter->rows->rests[slot]
                                                                   : NAN;
}

static void evaluate_rows(const Filter *filter, size_t first, size_t lanes) {
    const size_t axes = filter->gauge->axis_count;
    for (size_t i = 0; i < axes; i++)
        load_lanes(filter, i, column(filter, filter->coordinates[i]), first, lanes);
    pdec_gauge_wrap(filter->gauge);
    for (size_t i = 0; i < filter->region.level_count; i++) {
        const PdecLevel *level = &filter->instance->program->levels[filter->region.levels[i]];
        for (size_t j = 0; j < level->input_count; j++)
            load_lanes(filter, axes + j, column(filter, filter->inputs[level->inputs[j]]), first, lanes);
        pdec_gauge_evaluate(filter->gauge, filter->region.levels[i], lanes);
    }
}

static bool has_gap(const Filter *filter, size_t row) {
    const double mark =
        filter->place->missing == PDEC_NONE ? NAN : pdec_scalar(filter->instance, filter->place->missing);
    for (size_t i = 0; i < filter->name_count; i++)
        if (isnan(column(filter, i)[row]) || column(filter, i)[row] == mark)
            return true;
    return false;
}

static bool is_at_its_time(const Filter *filter, size_t lane) {
    const PdecGauge *gauge = filter->gauge;
    for (size_t i = 0; filter->place->region >= PDEC_FIRST_TIME && i < gauge->axis_count; i++)
        if (filter->instance->program->coordinates[i].role == PDEC_TIME)
            return fabs(gauge->columns[i * PDEC_MAX_LANES + lane] - filter->rows->rests[i]) <= gauge->ranges[i].slack;
    return true;
}

/* Moves the row up to join those that are kept, or counts why not. */
static void sort_row(const Filter *filter, size_t row, size_t lane) {
    PdecTableRows *rows = filter->rows;
    if (has_gap(filter, row)) {
        rows->missing_count++;
        return;
    }
    pdec_region_select(&filter->region, filter->gauge, lane);
    if (!pdec_region_picks(&filter->region, filter->gauge))
        return;
    double normal[PDEC_MAX_COORDINATES];
    if (!pdec_gauge_in_box(filter->gauge, lane) || !is_at_its_time(filter, lane) ||
        !pdec_region_contains(&filter->region, filter->gauge, lane, normal)) {
        rows->outside_count++;
        return;
    }
    for (size_t i = 0; i < filter->name_count; i++)
        column(filter, i)[rows->count] = column(filter, i)[row];
    for (size_t i = 0; rows->normals && i < filter->gauge->axis_count; i++)
        rows->normals[i * rows->table.stride + rows->count] = normal[i];
    rows->count++;
}

static void keep_rows(const Filter *filter, const PdecKernel *kernel) {
    PdecTableRows *rows = filter->rows;
    const size_t axes = filter->gauge->axis_count, total = rows->table.row_count;
    if (filter->region.is_boundary)
        rows->normals = PDEC_NEW(double, axes * rows->table.stride);
    for (size_t first = 0; first < total; first += PDEC_MAX_LANES) {
        const size_t lanes = pdec_min(PDEC_MAX_LANES, total - first);
        evaluate_rows(filter, first, lanes);
        for (size_t lane = 0; lane < lanes; lane++)
            sort_row(filter, first + lane, lane);
    }
    for (size_t i = 0; i < axes; i++)
        rows->columns[i] = column(filter, filter->coordinates[i]);
    for (size_t i = 0; i < kernel->input_count; i++) {
        const PdecInput *input = &filter->instance->program->inputs[kernel->inputs[i]];
        rows->columns[axes + i] = input->kind == PDEC_NORMAL ? rows->normals + input->axis * rows->table.stride
                                                             : column(filter, filter->inputs[kernel->inputs[i]]);
    }
}

static void report_empty(const Filter *filter, const PdecTable *table, PdecDiagnostics *diagnostics) {
    const PdecTableRows *rows = filter->rows;
    const size_t total = rows->table.row_count;
    pdec_report(diagnostics,
                (PdecMessage){.file = pdec_program_text(filter->instance->program),
                              .span = filter->place->span,
                              .help = "check that the table's coordinates have the units and origin of the program's"},
                "no row of `%s` is left: of %zu, %zu have an empty cell, %zu lie outside the term's place and %zu fail "
                "its `where`",
                table->path, total, rows->missing_count, rows->outside_count,
                total - rows->missing_count - rows->outside_count);
}

static void read_table(const Filter *filter, const PdecKernel *kernel, PdecDiagnostics *diagnostics) {
    const PdecProgram *program = filter->instance->program;
    const PdecTable *table = filter->instance->tables[filter->place->file];
    if (!table || !filter->name_count) {
        pdec_report(diagnostics, (PdecMessage){.file = pdec_program_text(program), .span = filter->place->span},
                    table ? "the term reads no column of `%s`" : "the table `%s` is not at hand",
                    program->files[filter->place->file].path);
        return;
    }
    const PdecQuery query = {filter->names, filter->name_count, PDEC_BY_NAME, false};
    if (!pdec_table_read(table, query, &filter->rows->table, diagnostics))
        return;
    keep_rows(filter, kernel);
    if (!filter->rows->count)
        report_empty(filter, table, diagnostics);
}

PdecTableRows *pdec_rows_read(const PdecInstance *instance, const PdecPlace *place, const PdecKernel *kernel,
                              PdecDiagnostics *diagnostics) {
    PdecTableRows *rows = PDEC_NEW(PdecTableRows, 1);
    rows->columns = PDEC_NEW(double *, instance->program->coordinate_count + kernel->input_count);
    rows->rests = PDEC_NEW(double, instance->program->coordinate_count);
    Filter filter = {.instance = instance, .place = place, .rows = rows};
    start_filter(&filter, kernel);
    read_table(&filter, kernel, diagnostics);
    pdec_gauge_destroy(filter.gauge);
    pdec_region_destroy(&filter.region);
    free((void *)filter.names);
    free(filter.coordinates);
    free(filter.inputs);
    if (rows->count)
        return rows;
    pdec_rows_destroy(rows);
    return NULL;
}

void pdec_rows_destroy(PdecTableRows *rows) {
    if (!rows)
        return;
    pdec_columns_destroy(&rows->table);
    free((void *)rows->columns);
    free(rows->rests);
    free(rows->normals);
    free(rows);
}
