/* A run folder brought back to life: its program compiled again, and its model loaded. */
#ifndef PDEC_RESULTS_SOLUTION_H
#define PDEC_RESULTS_SOLUTION_H

#include "compile.h"
#include "output/outputs.h"
#include "run/saved.h"

typedef struct {
    PdecSavedRun *run;
    Compiled *compiled;
    PdecInstance *instance;
    PdecModel *model;
    PdecEngine *engine; /* holds the model */
    PdecOutputs *outputs;
} Solution;

/* Any `expressions` replace the program's outputs. `tables` also reads those of the terms. All is in f64, whatever the
 * run trained in. Reports and returns NULL on a fault. */
Solution *solution_open(const char *folder, PdecWords expressions, bool tables, PdecDiagnostics *diagnostics);
void solution_close(Solution *solution);

#endif
