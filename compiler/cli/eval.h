/* `eval` on any solution: that of a run folder, or the one at the prompt. */
#ifndef PDEC_CLI_EVAL_H
#define PDEC_CLI_EVAL_H

#include "results/solution.h"

enum {
    EVAL_FLAG_GROUPS = 3
};

typedef struct {
    PdecWords at;
    const char *grid, *points;
} EvalOptions;

void eval_flags(EvalOptions *options, PdecFlagGroup groups[static EVAL_FLAG_GROUPS]);
PdecExit eval_solution(const Solution *solution, const EvalOptions *options, PdecDiagnostics *diagnostics);

#endif
