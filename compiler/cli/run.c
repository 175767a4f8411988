#include "run/run.h"

#include "base/clock.h"
#include "base/memory.h"
#include "cli/commands.h"
#include "compile.h"
#include "results/report.h"

PdecExit command_run(int argc, char **argv, PdecArena *arena) {
    const double started = pdec_clock();
    PdecRunOptions options = {};
    PdecPrecision precision = PDEC_F64;
    const PdecFlagGroup groups[] = {pdec_run_flags(&options), command_precision_flag(&precision),
                                    pdec_settings_flags(&options.training)};
    const PdecCommandLine line = {.command = "pdec run",
                                  .about = "Compiles a program in memory, trains it, and writes a run folder.",
                                  .groups = groups,
                                  .group_count = PDEC_LENGTH(groups)};
    CheckRequest request;
    PdecExit status = command_take_program(line, argc, argv, arena, &options.sets, &request);
    if (status != PDEC_PROCEED)
        return status;

    PdecDiagnostics diagnostics = {.stream = stderr};
    Compiled *compiled = compile(&request, precision, pdec_isa_of_host(), &diagnostics);
    if (!compiled)
        return command_blame(&request);
    const PdecJob job = {.program = compiled->program,
                         .code = compiled->code,
                         .compiled_sets = options.sets,
                         .compile_seconds = pdec_clock() - started,
                         .started = started,
                         .epilogue = report_write};
    options.sets = (PdecWords){};
    status = pdec_run(&job, &options);
    compiled_destroy(compiled);
    return status;
}
