/* Finds a table's header, its separator and the wanted columns, below any titles and comments. */
#ifndef PDEC_POINTS_HEADER_H
#define PDEC_POINTS_HEADER_H

#include "points/cells.h"
#include "points/table.h"

typedef struct {
    const char *line; /* nullptr in a table without a header */
    const char *body; /* the line after it */
    char separator;
    size_t width;      /* cells, up to the last that has a name */
    size_t *positions; /* of the wanted columns; the caller's array */
} PdecHeader;

/* `record` is scratch. Reports and returns false where a column is lacking or ambiguous. */
bool pdec_header_find(const PdecTable *table, PdecQuery query, PdecRecord *record, PdecHeader *header,
                      PdecDiagnostics *diagnostics);

static inline bool pdec_starts_comment(const char *at) {
    return *at == '#' || *at == '%' || *at == '!' || *at == '`' || (at[0] == '/' && at[1] == '/');
}

static inline PdecMessage pdec_cell_message(const PdecTable *table, PdecCell cell, const char *help) {
    return (PdecMessage){.file = {table->path, table->bytes},
                         .span = {(size_t)(cell.start - table->bytes), (size_t)(cell.end - table->bytes)},
                         .help = help};
}

#endif
