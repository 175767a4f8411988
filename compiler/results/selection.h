/* `--at` and `--grid`: which points of a solution a command looks at. Each call reports a mistake and returns its exit
 * status; else PDEC_PROCEED. */
#ifndef PDEC_RESULTS_SELECTION_H
#define PDEC_RESULTS_SELECTION_H

#include "output/grid.h"
#include "run/flags.h"

PdecFlagGroup selection_at_flag(PdecWords *at);
PdecFlagGroup selection_grid_flag(const char **counts);

/* The box, with the coordinates fixed that `at` names, as "t=1" or "x=0,t=1". */
PdecExit selection_fix(const PdecInstance *instance, PdecWords at, PdecGrid *grid);

/* Spans the coordinates that are not fixed. `counts`, as "101,51", has an entry for each of them, or for each of the
 * `used` ones, or one entry for all the used ones. NULL gives those a default. */
PdecExit selection_span(const PdecProgram *program, const char *counts, const bool *used, PdecGrid *grid);

#endif
