#include "results/solution.h"

#include "base/memory.h"

#include <stdlib.h>

bool solution_start(Solution *solution, PdecDiagnostics *diagnostics) {
    solution->engine = pdec_engine_create(solution->instance);
    pdec_engine_load(solution->engine, solution->model);
    solution->outputs = pdec_outputs_create(solution->instance, solution->engine, diagnostics);
    return solution->outputs != nullptr;
}

static bool load(Solution *solution, PdecWords expressions, PdecDiagnostics *diagnostics) {
    PdecSavedRun *run = solution->run;
    solution->request = (CheckRequest){.file = run->program,
                                       .settings = run->sets.items,
                                       .setting_count = run->sets.count,
                                       .outputs = expressions.items,
                                       .output_count = expressions.count};
    if (!(solution->compiled = compile(&solution->request, PDEC_F64, pdec_isa_of_host(), diagnostics)))
        return false;
    const PdecProgram *program = solution->compiled->program;
    if (program->output_count == 0 && !solution->is_for_report) {
        pdec_report(diagnostics, (PdecMessage){.help = "name an expression, such as an unknown, after the run"},
                    "the program has no outputs");
        return false;
    }
    const PdecFileContent *files = pdec_saved_files(run, program, solution->is_for_report, diagnostics);
    if (!files || !(solution->model = pdec_saved_model(run, program, diagnostics)))
        return false;
    solution->instance = pdec_instance_create(program, solution->compiled->code, nullptr, files, diagnostics);
    return solution->instance && solution_start(solution, diagnostics);
}

Solution *solution_open(const char *folder, PdecWords expressions, bool is_for_report, PdecDiagnostics *diagnostics) {
    PdecSavedRun *run = pdec_saved_open(folder, diagnostics);
    if (!run)
        return nullptr;
    Solution *solution = PDEC_NEW(Solution, 1);
    *solution = (Solution){.run = run, .is_for_report = is_for_report};
    if (load(solution, expressions, diagnostics))
        return solution;
    solution_close(solution);
    return nullptr;
}

void solution_close(Solution *solution) {
    pdec_outputs_destroy(solution->outputs);
    if (solution->instance) {
        pdec_engine_destroy(solution->engine);
        pdec_instance_destroy(solution->instance);
    }
    pdec_model_destroy(solution->model);
    compiled_destroy(solution->compiled);
    pdec_saved_close(solution->run);
    free(solution);
}
