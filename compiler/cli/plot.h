/* `plot` on any solution: that of a run folder, or the one at the prompt. */
#ifndef PDEC_CLI_PLOT_H
#define PDEC_CLI_PLOT_H

#include "results/solution.h"

enum {
    PLOT_FLAG_GROUPS = 2
};

typedef struct {
    PdecWords at;
    const char *out;
} PlotOptions;

void plot_flags(PlotOptions *options, PdecFlagGroup groups[static PLOT_FLAG_GROUPS]);
PdecExit plot_solution(const Solution *solution, const PlotOptions *options, PdecArena *arena,
                       PdecDiagnostics *diagnostics);

#endif
