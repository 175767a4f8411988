#include "points/rows.h"

#include "base/memory.h"
#include "points/region.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    const PdecInstance *instance;
    const PdecPlace *place;
    const PdecKernel *kernel;
    PdecRegionTest region;
    PdecGauge *gauge;
    size_t *coordinates, *inputs; /* the column of each of the program's, or PDEC_NONE */
    const double **columns;       /* for each name in the rows' own sheet */
    size_t total;                 /* of the table's rows */
    PdecTableRows *rows;
} Filter;

static void ask_for_inputs(const Filter *filter, const size_t *inputs, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const PdecInput *input = &filter->instance->program->inputs[inputs[i]];
        filter->inputs[inputs[i]] =
            input->kind == PDEC_COLUMN ? pdec_sheet_ask(&filter->rows->sheet, input->column) : PDEC_NONE;
    }
}

/* With rows that are still to be read, and whose sheet names the columns for that. */
static Filter filter_create(const PdecInstance *instance, const PdecPlace *place, const PdecKernel *kernel) {
    const PdecProgram *program = instance->program;
    PdecTableRows *rows = PDEC_NEW(PdecTableRows, 1);
    rows->columns = PDEC_NEW(const double *, program->coordinate_count + kernel->input_count);
    rows->rests = PDEC_NEW(double, program->coordinate_count);
    Filter filter = {instance,
                     place,
                     kernel,
                     .coordinates = PDEC_NEW(size_t, program->coordinate_count),
                     .inputs = PDEC_NEW(size_t, program->input_count),
                     .rows = rows};
    bool is_known[PDEC_MAX_COORDINATES];
    for (size_t i = 0; i < program->coordinate_count; i++) {
        const PdecRange range = pdec_range(instance, i);
        const bool is_pinned = program->coordinates[i].role == PDEC_TIME && place->region >= PDEC_FIRST_TIME;
        filter.coordinates[i] = place->columns[i] ? pdec_sheet_ask(&rows->sheet, place->columns[i]) : PDEC_NONE;
        rows->rests[i] = is_pinned && place->region == PDEC_LAST_TIME ? range.high : range.low;
        is_known[i] = is_pinned || place->columns[i];
    }
    filter.region = pdec_region_create(instance, place->region == PDEC_BOUNDARY, place->where, is_known);
    filter.gauge = pdec_region_gauge(&filter.region);
    ask_for_inputs(&filter, kernel->inputs, kernel->input_count);
    for (size_t i = 0; i < filter.region.level_count; i++) {
        const PdecLevel *level = &program->levels[filter.region.levels[i]];
        ask_for_inputs(&filter, level->inputs, level->input_count);
    }
    filter.columns = PDEC_NEW(const double *, rows->sheet.name_count);
    return filter;
}

/* Leaves the rows. */
static void filter_destroy(Filter *filter) {
    pdec_gauge_destroy(filter->gauge);
    pdec_region_destroy(&filter->region);
    free((void *)filter->columns);
    free(filter->coordinates);
    free(filter->inputs);
}

/* Says nothing of a fault: each term finds its own in its own sheet, so that it is blamed for no other's column. */
static const PdecSheet *shared_sheet(const PdecInstance *instance, size_t file) {
    const PdecProgram *program = instance->program;
    PdecSheet *sheet = &instance->sheets[file];
    if (sheet->name_count)
        return sheet;
    for (const PdecTerm *term = program->terms; term < program->terms + program->term_count; term++) {
        if (program->places[term->place].file != file)
            continue;
        Filter filter = filter_create(instance, &program->places[term->place], &program->kernels[term->kernel]);
        for (size_t i = 0; i < filter.rows->sheet.name_count; i++)
            pdec_sheet_ask(sheet, filter.rows->sheet.names[i]);
        pdec_rows_destroy(filter.rows);
        filter_destroy(&filter);
    }
    if (sheet->name_count)
        pdec_sheet_read(sheet, instance->tables[file], &(PdecDiagnostics){});
    return sheet;
}

static bool take_columns(Filter *filter, const PdecSheet *sheet) {
    filter->total = sheet->columns.row_count;
    for (size_t i = 0; i < filter->rows->sheet.name_count; i++)
        if (!(filter->columns[i] = pdec_sheet_column(sheet, filter->rows->sheet.names[i])))
            return false;
    return true;
}

static const double *column(const Filter *filter, size_t index) {
    return index == PDEC_NONE ? nullptr : filter->columns[index];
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
    for (size_t i = 0; i < filter->rows->sheet.name_count; i++)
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

/* Counts the row as kept, or why it is not. */
static bool keeps_row(const Filter *filter, size_t row, size_t lane) {
    PdecTableRows *rows = filter->rows;
    if (has_gap(filter, row)) {
        rows->missing_count++;
        return false;
    }
    pdec_region_select(&filter->region, filter->gauge, lane);
    if (!pdec_region_picks(&filter->region, filter->gauge))
        return false;
    double normal[PDEC_MAX_COORDINATES];
    if (!pdec_gauge_in_box(filter->gauge, lane) || !is_at_its_time(filter, lane) ||
        !pdec_region_contains(&filter->region, filter->gauge, lane, normal)) {
        rows->outside_count++;
        return false;
    }
    for (size_t i = 0; rows->normals && i < filter->gauge->axis_count; i++)
        rows->normals[i * filter->total + rows->count] = normal[i];
    rows->count++;
    return true;
}

static void copy_kept(const Filter *filter, const bool *is_kept) {
    PdecTableRows *rows = filter->rows;
    double *copy = rows->copies = PDEC_NEW(double, rows->sheet.name_count * rows->count);
    for (size_t i = 0; i < rows->sheet.name_count; i++) {
        for (size_t row = 0; row < filter->total; row++)
            if (is_kept[row])
                *copy++ = filter->columns[i][row];
        filter->columns[i] = copy - rows->count;
    }
}

static void keep_rows(const Filter *filter) {
    PdecTableRows *rows = filter->rows;
    const size_t axes = filter->gauge->axis_count, total = filter->total;
    if (filter->region.is_boundary)
        rows->normals = PDEC_NEW(double, (axes * total));
    bool *is_kept = PDEC_NEW(bool, total);
    for (size_t first = 0; first < total; first += PDEC_MAX_LANES) {
        const size_t lanes = pdec_min(PDEC_MAX_LANES, total - first);
        evaluate_rows(filter, first, lanes);
        for (size_t lane = 0; lane < lanes; lane++)
            is_kept[first + lane] = keeps_row(filter, first + lane, lane);
    }
    if (rows->count < total)
        copy_kept(filter, is_kept);
    free(is_kept);
    for (size_t i = 0; i < axes; i++)
        rows->columns[i] = column(filter, filter->coordinates[i]);
    for (size_t i = 0; i < filter->kernel->input_count; i++) {
        const size_t index = filter->kernel->inputs[i];
        const PdecInput *input = &filter->instance->program->inputs[index];
        rows->columns[axes + i] =
            input->kind == PDEC_NORMAL ? rows->normals + input->axis * total : column(filter, filter->inputs[index]);
    }
}

static void report_empty(const Filter *filter, const PdecTable *table, PdecDiagnostics *diagnostics) {
    const PdecTableRows *rows = filter->rows;
    const size_t total = filter->total;
    pdec_report(diagnostics,
                (PdecMessage){.file = pdec_program_text(filter->instance->program),
                              .span = filter->place->span,
                              .help = "check that the table's coordinates have the units and origin of the program's"},
                "no row of `%s` is left: of %zu, %zu have an empty cell, %zu lie outside the term's place and %zu fail "
                "its `where`",
                table->path, total, rows->missing_count, rows->outside_count,
                total - rows->missing_count - rows->outside_count);
}

static void read_table(Filter *filter, PdecDiagnostics *diagnostics) {
    const PdecProgram *program = filter->instance->program;
    const size_t file = filter->place->file;
    const PdecTable *table = filter->instance->tables[file];
    PdecSheet *own = &filter->rows->sheet;
    if (!table || !own->name_count) {
        pdec_report(diagnostics, (PdecMessage){.file = pdec_program_text(program), .span = filter->place->span},
                    table ? "the term reads no column of `%s`" : "the table `%s` is not at hand",
                    program->files[file].path);
        return;
    }
    if (!take_columns(filter, shared_sheet(filter->instance, file)) &&
        !(pdec_sheet_read(own, table, diagnostics) && take_columns(filter, own)))
        return;
    keep_rows(filter);
    if (!filter->rows->count)
        report_empty(filter, table, diagnostics);
}

PdecTableRows *pdec_rows_read(const PdecInstance *instance, const PdecPlace *place, const PdecKernel *kernel,
                              PdecDiagnostics *diagnostics) {
    Filter filter = filter_create(instance, place, kernel);
    read_table(&filter, diagnostics);
    filter_destroy(&filter);
    if (filter.rows->count)
        return filter.rows;
    pdec_rows_destroy(filter.rows);
    return nullptr;
}

void pdec_rows_destroy(PdecTableRows *rows) {
    if (!rows)
        return;
    pdec_sheet_destroy(&rows->sheet);
    free(rows->copies);
    free((void *)rows->columns);
    free(rows->rests);
    free(rows->normals);
    free(rows);
}
