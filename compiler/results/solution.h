/* A run folder brought back to life: its program compiled again, and its model loaded. */
#ifndef PDEC_RESULTS_SOLUTION_H
#define PDEC_RESULTS_SOLUTION_H

#include "compile.h"
#include "output/outputs.h"
#include "run/saved.h"

typedef struct {
    PdecSavedRun *run;    /* nullptr at the prompt */
    CheckRequest request; /* whose texts outlive the solution */
    Compiled *compiled;
    PdecInstance *instance;
    PdecModel *model;
    PdecEngine *engine; /* holds the model */
    PdecOutputs *outputs;
    bool is_for_report;
} Solution;

/* Any `expressions` replace the program's outputs. For a report the terms' tables are read too, and there need be no
 * outputs. All is in f64, whatever the run trained in. Reports and returns nullptr on a fault. */
Solution *solution_open(const char *folder, PdecWords expressions, bool is_for_report, PdecDiagnostics *diagnostics);
void solution_close(Solution *solution);

/* Makes the engine and the outputs of one that has its instance and its model. Reports and returns false on a fault. */
bool solution_start(Solution *solution, PdecDiagnostics *diagnostics);

#endif
