/* Some named columns of a table, parsed. The terms that read one table share a sheet with all of their columns, since
 * a pass for each would take a wide table's length times the square of its width. */
#ifndef PDEC_POINTS_SHEET_H
#define PDEC_POINTS_SHEET_H

#include "points/table.h"

typedef struct {
    const char **names; /* each is borrowed */
    size_t name_count;
    PdecColumns columns; /* without values until it is read */
} PdecSheet;

/* Adds the name unless the sheet has it, and returns its position. */
size_t pdec_sheet_ask(PdecSheet *sheet, const char *name);

bool pdec_sheet_read(PdecSheet *sheet, const PdecTable *table, PdecDiagnostics *diagnostics);

/* nullptr where the sheet lacks it, or is not read. */
const double *pdec_sheet_column(const PdecSheet *sheet, const char *name);

void pdec_sheet_destroy(PdecSheet *sheet);

#endif
