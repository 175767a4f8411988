/* Tables of numbers as CSV that reads back to the same bits. A failed write is left in the stream's error flag. */
#ifndef PDEC_OUTPUT_CSV_H
#define PDEC_OUTPUT_CSV_H

#include "output/grid.h"
#include "output/outputs.h"

enum {
    PDEC_NUMBER_ROOM = 32
};

/* Writes what "%.17g" would, several times faster, but never "-nan" and with no zero byte. Returns the end. */
char *pdec_csv_number(char text[static PDEC_NUMBER_ROOM], double value);

/* One cell, quoted where it needs to be, and marked as text where a spreadsheet would run it as a formula. */
void pdec_csv_text(FILE *stream, const char *text);

/* A header and a row for each point: the coordinates that the grid shows, then the outputs, which are NaN outside the
 * domain. Memory does not grow with the grid. */
void pdec_csv_write_grid(FILE *stream, const PdecOutputs *outputs, const PdecGrid *grid);

/* Likewise for given points, stored [coordinate][point]. */
void pdec_csv_write_points(FILE *stream, const PdecOutputs *outputs, const bool *shown, const double *coordinates,
                           size_t count);

#endif
