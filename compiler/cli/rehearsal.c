#include "cli/rehearsal.h"

#include "run/inputs.h"
#include "run/settings.h"
#include "train/loop.h"

PdecExit rehearsal_start(Rehearsal *rehearsal, const Compiled *compiled, PdecWords swaps, PdecArena *arena,
                         PdecDiagnostics *diagnostics) {
    *rehearsal = (Rehearsal){};
    const PdecProgram *program = compiled->program;
    PdecSchedule schedule;
    const PdecExit status = pdec_schedule_resolve(program, &(PdecOverrides){}, arena, diagnostics, &schedule);
    if (status != PDEC_PROCEED)
        return status;
    const PdecFileContent *files = pdec_files_choose(program, swaps, nullptr, arena);
    if (!files)
        return PDEC_EXIT_USAGE;
    const bool has_started =
        (rehearsal->instance = pdec_instance_create(program, compiled->code, nullptr, files, diagnostics)) &&
        (rehearsal->session = pdec_session_create(rehearsal->instance, nullptr, 0, diagnostics)) &&
        (rehearsal->judge = pdec_judge_create(rehearsal->session, diagnostics)) &&
        pdec_session_start(rehearsal->session, &schedule, diagnostics);
    return has_started ? PDEC_PROCEED : PDEC_EXIT_ERROR;
}

void rehearsal_end(const Rehearsal *rehearsal) {
    pdec_judge_destroy(rehearsal->judge);
    pdec_session_destroy(rehearsal->session);
    pdec_instance_destroy(rehearsal->instance);
}
