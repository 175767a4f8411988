#include "run/run.h"

#include "base/clock.h"
#include "base/memory.h"
#include "cli/commands.h"
#include "compile.h"
#include "results/report.h"

PdecExit command_run(int argc, char **argv, PdecArena *arena) {
    const double started = pdec_clock();
    PdecRunOptions options = {0};
    PdecPrecision precision = PDEC_F64;
    const PdecFlagGroup groups[] = {pdec_run_flags(&options), command_precision_flag(&precision),
                                    pdec_settings_flags(&options.training)};
    const PdecCommandLine line = {
        "pdec run", "FILE.pde",         "Compiles a program in memory, trains it, and writes a run folder.", 1, 1,
        groups,     PDEC_LENGTH(groups)};
    PdecWords operands;
    PdecExit status = pdec_flags_parse(&line, argc, argv, arena, &operands);
    if (status != PDEC_PROCEED)
        return status;

    PdecDiagnostics diagnostics = {.stream = stderr};
    const CheckRequest request = {.file = command_read_program(operands.items[0], arena, &diagnostics),
                                  .settings = options.sets.items,
                                  .setting_count = options.sets.count};
    Compiled *compiled = request.file.text ? compile(&request, precision, pdec_isa_of_host(), &diagnostics) : NULL;
    if (!compiled)
        return command_blame(&request);
    const PdecJob job = {.program = compiled->program,
                         .code = compiled->code,
                         .compiled_sets = options.sets,
                         .compile_seconds = pdec_clock() - started,
                         .started = started,
                         .epilogue = report_write};
    options.sets = (PdecWords){0};
    status = pdec_run(&job, &options);
    compiled_destroy(compiled);
    return status;
}
