/* A solution's outputs for other programs, in the user's units. Each reports and returns false on a fault. */
#ifndef PDEC_RESULTS_EXPORT_EXPORT_H
#define PDEC_RESULTS_EXPORT_EXPORT_H

#include "output/grid.h"
#include "results/solution.h"

/* C99 that needs only <math.h>. Its symbols are named after the file. */
bool export_c(const Solution *solution, const char *path, PdecDiagnostics *diagnostics);

/* A graph from `points`, [point][coordinate], to `values`, [point][column], in f64. */
bool export_onnx(const Solution *solution, const char *path, PdecDiagnostics *diagnostics);

/* The cells of the grid that lie in the domain, as a legacy VTK file. */
bool export_vtk(const Solution *solution, const PdecGrid *grid, const char *path, PdecDiagnostics *diagnostics);

#endif
