#include "trial.h"

#include "run/settings.h"

#include <stdlib.h>

static void require(bool holds) {
    if (!holds)
        exit(EXIT_FAILURE);
}

void trial_restart(Trial *trial) {
    pdec_session_destroy(trial->session);
    trial->session = pdec_session_create(trial->instance, nullptr, 0, &trial->diagnostics);
    require(trial->session && pdec_session_start(trial->session, &trial->schedule, &trial->diagnostics));
    trial->training = &trial->session->training;
}

Trial trial_create(const char *text) {
    Trial trial = {.diagnostics = {.stream = stderr}, .arena = pdec_arena_create()};
    trial.compiled = compile(&(CheckRequest){.file = {"test.pde", pdec_arena_format(trial.arena, "%s", text)}},
                             PDEC_F64, pdec_isa_of_host(), &trial.diagnostics);
    require(trial.compiled != nullptr);
    const PdecProgram *program = trial.compiled->program;
    trial.instance = pdec_instance_create(program, trial.compiled->code, nullptr, nullptr, &trial.diagnostics);
    require(trial.instance && pdec_schedule_resolve(program, &(PdecOverrides){}, trial.arena, &trial.diagnostics,
                                                    &trial.schedule) == PDEC_PROCEED);
    trial.settings = &trial.schedule.stages[0].settings;
    trial_restart(&trial);
    return trial;
}

void trial_destroy(Trial *trial) {
    pdec_session_destroy(trial->session);
    pdec_instance_destroy(trial->instance);
    compiled_destroy(trial->compiled);
    pdec_arena_destroy(trial->arena);
}
