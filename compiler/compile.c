#include "compile.h"

#include "base/memory.h"

#include <stdlib.h>

Plan *compile_plan(const CheckRequest *request, PdecPrecision precision, PdecDiagnostics *diagnostics) {
    Problem *problem = problem_check(request, diagnostics); /* text -> tree -> scalar residuals */
    if (!problem)
        return nullptr;
    Plan *plan = plan_create(problem, precision); /* residuals -> sites, streams and routines */
    if (!plan) {
        pdec_report(
            diagnostics,
            (PdecMessage){.file.path = request->file.path,
                          .help = "use fewer terms in a `sum`, fewer nodes in an `integral`, or lower derivatives"},
            "the program's derivatives expand to more than %d operations", GRAPH_MAX_NODES);
        problem_destroy(problem);
    }
    return plan;
}

Compiled *compile(const CheckRequest *request, PdecPrecision precision, PdecIsa isa, PdecDiagnostics *diagnostics) {
    const Plan *plan = compile_plan(request, precision, diagnostics);
    if (!plan)
        return nullptr;
    Compiled *compiled = PDEC_NEW(Compiled, 1);
    compiled->plan = plan;
    compiled->problem = plan->problem;
    compiled->program = &plan->problem->program;
    compiled->jit = jit_create(plan, isa); /* routines -> LLVM IR -> an object, loaded */
    compiled->code = jit_code(compiled->jit);
    return compiled;
}

void compiled_destroy(Compiled *compiled) {
    if (!compiled)
        return;
    jit_destroy(compiled->jit);
    problem_destroy(compiled->problem);
    free(compiled);
}
