/* The text of a table: records, their cells, and the numbers in them. */
#ifndef PDEC_POINTS_CELLS_H
#define PDEC_POINTS_CELLS_H

#include <stddef.h>

enum {
    PDEC_MAX_COLUMNS = 16384 /* as in spreadsheets */
};

/* Without its quotes and padding. */
typedef struct {
    const char *start, *end;
} PdecCell;

typedef struct {
    PdecCell *cells; /* room for PDEC_MAX_COLUMNS */
    size_t count;    /* may be more than that */
    size_t filled;   /* up to the last cell that is not empty */
    const char *next;
    const char *stray_quote; /* one that opens a cell and does not close it; else nullptr */
} PdecRecord;

/* Splits the record at `start` in a text that ends in a zero byte. The separator ' ' stands for any run of blanks. */
void pdec_record_split(PdecRecord *record, const char *start, char separator);

const char *pdec_skip_blanks(const char *at);
const char *pdec_next_line(const char *at);

typedef struct {
    double value;   /* NaN for an empty cell */
    char mark;      /* the decimal point or comma, or 0 */
    bool may_group; /* the mark could be a thousands separator, as in 1,234 */
} PdecNumber;

/* False where the cell is neither a finite number nor empty. The locale plays no part. */
bool pdec_cell_number(PdecCell cell, PdecNumber *number);

#endif
