/* Any bytes, read as a table in each way that columns are matched, as a field and as a polygon, give a result or
 * exactly one message. */
#include "points/table.h"
#include "points/field.h"
#include "points/polygon.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const PdecPartial partials[] = {{}, {2, {0, 1}}};
static const double point[] = {0.25, 0.5};

static void expect(bool is_read, PdecDiagnostics *diagnostics) {
    if (diagnostics->error_count != !is_read)
        abort();
    diagnostics->error_count = 0;
}

static void read_columns(const PdecTable *table, PdecMatching matching, PdecDiagnostics *diagnostics) {
    static const char *const names[] = {"x", "h"};
    PdecColumns columns;
    const bool is_read = pdec_table_read(table, (PdecQuery){names, 2, matching, true}, &columns, diagnostics);
    expect(is_read, diagnostics);
    if (is_read != (columns.row_count > 0) || columns.row_count > columns.stride)
        abort();
    pdec_columns_destroy(&columns);
}

static void read_field(const PdecInstance *instance, size_t choice, PdecDiagnostics *diagnostics) {
    const PdecExternal external = {.name = "h",
                                   .arity = 1 + choice % 2,
                                   .coordinates = (const size_t[]){0, 1},
                                   .interpolation = (PdecInterpolation)(choice / 2 % (PDEC_STEP + 1))};
    PdecField *field = pdec_field_read(instance, &external, diagnostics);
    expect(field, diagnostics);
    for (size_t i = 0; field && i < external.arity; i++)
        pdec_field_evaluate(field, &partials[i], point);
    pdec_field_destroy(field);
}

static void read_polygon(const PdecInstance *instance, PdecDiagnostics *diagnostics) {
    PdecPolygon *polygon = pdec_polygon_read(instance, &(PdecExternal){.kind = PDEC_POLYGON}, diagnostics);
    expect(polygon, diagnostics);
    for (size_t i = 0; polygon && i < 2; i++)
        pdec_polygon_evaluate(polygon, &partials[i], point);
    pdec_polygon_destroy(polygon);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    PdecTable *table = pdec_table_create("table.csv", (const char *)bytes, size);
    PdecCoordinate coordinates[] = {{.name = "x", .high = 1}, {.name = "y", .periodic = true, .high = 1}};
    const PdecProgram program = {.path = "fuzz.pde", .coordinates = coordinates, .coordinate_count = 2};
    const PdecInstance instance = {.program = &program, .context.scalars = (const double[]){0, 1}, .tables = &table};
    PdecDiagnostics diagnostics = {.stream = fopen("/dev/null", "w")};
    for (PdecMatching matching = PDEC_BY_NAME; matching <= PDEC_BY_NAME_OR_ORDER; matching++)
        read_columns(table, matching, &diagnostics);
    read_field(&instance, size, &diagnostics);
    read_polygon(&instance, &diagnostics);
    fclose(diagnostics.stream);
    pdec_table_destroy(table);
    return 0;
}
