#include "points/sheet.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

static size_t position_of(const PdecSheet *sheet, const char *name) {
    size_t position = 0;
    while (position < sheet->name_count && strcmp(sheet->names[position], name) != 0)
        position++;
    return position;
}

size_t pdec_sheet_ask(PdecSheet *sheet, const char *name) {
    const size_t position = position_of(sheet, name);
    if (position == sheet->name_count) {
        sheet->names = (const char **)pdec_reallocate((void *)sheet->names, ++sheet->name_count, sizeof name);
        sheet->names[position] = name;
    }
    return position;
}

bool pdec_sheet_read(PdecSheet *sheet, const PdecTable *table, PdecDiagnostics *diagnostics) {
    const PdecQuery query = {sheet->names, sheet->name_count, PDEC_BY_NAME, false};
    return pdec_table_read(table, query, &sheet->columns, diagnostics);
}

const double *pdec_sheet_column(const PdecSheet *sheet, const char *name) {
    const size_t position = position_of(sheet, name);
    if (position == sheet->name_count || !sheet->columns.values)
        return nullptr;
    return sheet->columns.values + position * sheet->columns.stride;
}

void pdec_sheet_destroy(PdecSheet *sheet) {
    free((void *)sheet->names);
    pdec_columns_destroy(&sheet->columns);
}
