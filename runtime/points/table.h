/* Tables of numbers as spreadsheets, loggers and simulators write them. A table is kept as its bytes, and only the
 * columns that are asked for are ever parsed: their names are what tells the header from titles and comments. */
#ifndef PDEC_POINTS_TABLE_H
#define PDEC_POINTS_TABLE_H

#include "base/diagnostic.h"

constexpr size_t PDEC_MAX_TABLE_BYTES = (size_t)4 << 30;

typedef struct {
    char *path;
    char *bytes; /* followed by a zero byte */
    size_t size;
} PdecTable;

typedef enum {
    PDEC_BY_NAME,
    PDEC_LAST_BY_ELIMINATION, /* the last name may instead stand for the only column that the others leave */
    PDEC_BY_NAME_OR_ORDER     /* a table without the names may instead have just these columns, in order */
} PdecMatching;

typedef struct {
    const char *const *names;
    size_t count; /* at least 1 */
    PdecMatching matching;
    bool locates_rows;
} PdecQuery;

typedef struct {
    size_t row_count;
    size_t stride;   /* from one column to the next */
    double *values;  /* [column][row]; NaN for an empty cell */
    size_t *offsets; /* where each row starts in the bytes, if that was asked for */
} PdecColumns;

/* Reports at `origin`, the place that names the file, and returns nullptr where it cannot be read. */
PdecTable *pdec_table_open(const char *path, PdecMessage origin, PdecDiagnostics *diagnostics);

/* Copies both. */
PdecTable *pdec_table_create(const char *path, const char *bytes, size_t size);
void pdec_table_destroy(PdecTable *table);

/* Reports and returns false where a column is lacking, a cell is no number or there are no rows. */
bool pdec_table_read(const PdecTable *table, PdecQuery query, PdecColumns *columns, PdecDiagnostics *diagnostics);
void pdec_columns_destroy(PdecColumns *columns);

/* A message that points at the rest of the line from `offset`. */
PdecMessage pdec_table_message(const PdecTable *table, size_t offset, const char *help);

#endif
