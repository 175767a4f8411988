/* `--at` and `--grid`: which points of a solution a command looks at. Each call reports a mistake and returns its exit
 * status; else PDEC_PROCEED. */
#ifndef PDEC_RESULTS_SELECTION_H
#define PDEC_RESULTS_SELECTION_H

#include "output/grid.h"
#include "results/solution.h"
#include "run/flags.h"

PdecFlagGroup selection_at_flag(PdecWords *at);
PdecFlagGroup selection_grid_flag(const char **counts);

/* The box, with the coordinates fixed that `at` names, as "t=1" or "x=L/2,t=1". */
PdecExit selection_fix(const Solution *solution, PdecWords at, PdecGrid *grid);

/* Likewise, and then looks over that slice for calls of a network outside the domain. */
PdecExit selection_slice(const Solution *solution, PdecWords at, PdecGrid *grid, PdecDiagnostics *diagnostics);

/* Likewise, and then spans the coordinates that are not fixed. `counts`, as "101,51", has an entry for each of them, or
 * for each that the outputs use, or one entry for all of those. nullptr gives those a default. */
PdecExit selection_grid(const Solution *solution, PdecWords at, const char *counts, PdecGrid *grid,
                        PdecDiagnostics *diagnostics);

#endif
