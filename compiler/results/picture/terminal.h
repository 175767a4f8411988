/* Figures as text, for a terminal or a pipe. */
#ifndef PDEC_RESULTS_PICTURE_TERMINAL_H
#define PDEC_RESULTS_PICTURE_TERMINAL_H

#include "output/grid.h"
#include "output/outputs.h"

/* Draws each output on the slice where the coordinates with a count of 1 in `at` are fixed. Reports and returns false
 * where nothing varies there, or gnuplot fails. */
bool terminal_plot(FILE *stream, const PdecOutputs *outputs, const PdecGrid *at, PdecDiagnostics *diagnostics);

#endif
