/* The whole pipeline, for everything that runs a program in this process. */
#ifndef PDEC_COMPILE_H
#define PDEC_COMPILE_H

#include "codegen/codegen.h"
#include "model/check.h"

typedef struct {
    Problem *problem;
    const Plan *plan;
    Jit *jit;
    const PdecProgram *program;
    const PdecCode *code;
} Compiled;

/* Text to plan. The caller destroys the plan's problem. Reports and returns nullptr on a mistake. */
Plan *compile_plan(const CheckRequest *request, PdecPrecision precision, PdecDiagnostics *diagnostics);

/* Text to code that can be called. Reports and returns nullptr on a mistake. */
Compiled *compile(const CheckRequest *request, PdecPrecision precision, PdecIsa isa, PdecDiagnostics *diagnostics);
void compiled_destroy(Compiled *compiled);

#endif
