/* Training from the weights at hand, and writing them out as a run. */
#include "base/clock.h"
#include "base/memory.h"
#include "cli/repl/prompt.h"
#include "results/report.h"
#include "run/manifest.h"
#include "run/outcome.h"
#include "run/progress.h"
#include "run/record.h"
#include "run/settings.h"
#include "train/interrupt.h"
#include "train/start.h"

#include <stdlib.h>
#include <string.h>

/* Warnings are shown once for each text. */
static bool is_finished(Prompt *prompt) {
    const CheckRequest request = {.file = prompt_file(prompt)};
    const bool is_new = !prompt->warned_text || strcmp(prompt->warned_text, request.file.text) != 0;
    Problem *problem = is_new ? problem_check(&request, &prompt->diagnostics) : nullptr;
    if (problem) {
        problem_destroy(problem);
        free(prompt->warned_text);
        prompt->warned_text = pdec_format("%s", request.file.text);
    }
    return !is_new || problem;
}

/* Stages that are typed are checked as a last line of the program, since their options may read its constants. */
static bool resolve_schedule(Prompt *prompt, const char *stages, const PdecOverrides *overrides,
                             PdecSchedule *schedule) {
    const char *text =
        pdec_arena_format(prompt->arena, "%s%s%s", prompt->state.text, *stages ? "\ntrain " : "", stages);
    Problem *problem = live_check(&(CheckRequest){.file = {prompt->state.path, text}}, &prompt->diagnostics);
    if (!problem)
        return false;
    PdecProgram program = problem->program;
    for (; *stages && program.stages->span.start < strlen(prompt->state.text); program.stage_count--)
        program.stages++;
    const PdecExit status = pdec_schedule_resolve(&program, overrides, prompt->arena, &prompt->diagnostics, schedule);
    problem_destroy(problem);
    return status == PDEC_PROCEED;
}

static void name_fresh_parts(const Prompt *prompt, const PdecProgram *program, const Outline *outline) {
    for (size_t n = 0; n < program->network_count; n++)
        if (!weights_have_network(prompt->state.weights, program, outline, n))
            fprintf(stderr, "the network `%s` starts afresh\n",
                    outline_slice(outline, outline_find(outline, program->networks[n].outputs[0])->span));
    for (size_t u = 0; u < program->unknown_count; u++)
        if (!weights_have_unknown(prompt->state.weights, &program->unknowns[u], outline))
            fprintf(stderr, "`%s` starts from its first guess\n", program->unknowns[u].name);
}

/* Without weights this is the start of `pdec run`, bit for bit. */
static PdecSession *start_session(Prompt *prompt, const PdecInstance *instance, const PdecSchedule *schedule,
                                  uint64_t seed) {
    PdecSession *session = pdec_session_create(instance, nullptr, seed, &prompt->diagnostics);
    if (!session)
        return nullptr;
    if (prompt->state.weights) {
        const Outline outline = prompt_outline(prompt);
        name_fresh_parts(prompt, instance->program, &outline);
        pdec_start_model(&session->training, &schedule->stages[0].settings);
        PdecModel *fresh = session->training.model;
        session->training.model = weights_apply(prompt->state.weights, &outline, fresh);
        session->training.is_fresh = !weights_have_any(prompt->state.weights, instance->program, &outline);
        pdec_model_destroy(fresh);
    }
    if (pdec_session_start(session, schedule, &prompt->diagnostics))
        return session;
    pdec_session_destroy(session);
    return nullptr;
}

/* Each training draws other points than the one before. */
static void keep_result(Prompt *prompt, PdecSession *session, const PdecSchedule *schedule) {
    const Outline outline = prompt_outline(prompt);
    prompt_set_weights(prompt, weights_create(session->training.model, &outline));
    prompt->last =
        (LastTraining){*schedule, session->history, prompt->seed++, session->steps, session->seconds, session->ending};
    prompt->last.schedule.stages = PDEC_NEW(PdecScheduledStage, schedule->count);
    memcpy(prompt->last.schedule.stages, schedule->stages, schedule->count * sizeof(PdecScheduledStage));
    session->history = (PdecHistory){};
}

static bool train_and_judge(Prompt *prompt, PdecSession *session, const PdecSchedule *schedule) {
    PdecJudge *judge = pdec_judge_create(session, &prompt->diagnostics);
    if (!judge)
        return false;
    PdecProgress progress = pdec_progress_create(stderr, schedule);
    const PdecObserver observer = {.context = &progress, .step = pdec_progress_step};
    const PdecEnding ending = pdec_train(session, schedule, &observer, &prompt->diagnostics);
    pdec_progress_clear(&progress);
    if (ending != PDEC_ENDED_IN_ERROR) {
        PdecVerdict *verdict = pdec_verdict_create(judge, session, schedule);
        pdec_verdict_print(stdout, verdict, session);
        fflush(stdout);
        pdec_verdict_report(verdict, session, "training met its limit first; `train` goes on", &prompt->diagnostics);
        pdec_verdict_destroy(verdict);
    }
    if (session->steps)
        keep_result(prompt, session, schedule);
    pdec_judge_destroy(judge);
    return prompt->diagnostics.error_count == 0;
}

static bool train(Prompt *prompt, const PdecSchedule *schedule) {
    PdecInterrupts interrupts;
    pdec_interrupts_catch(&interrupts);
    signal(SIGTERM, SIG_DFL); /* it is meant for the process, and the prompt would go on */
    PdecSession *session = start_session(prompt, prompt->live.instance, schedule, prompt->seed);
    const bool is_trained = session && train_and_judge(prompt, session, schedule);
    pdec_interrupts_release(&interrupts);
    pdec_session_destroy(session);
    return is_trained;
}

bool prompt_train(Prompt *prompt, const char *argument) {
    PdecOverrides overrides = {};
    const PdecFlagGroup flags = pdec_settings_flags(&overrides);
    const PdecCommandLine line = {.command = "train",
                                  .operands = "[METHOD(option = value, ...)]",
                                  .about = "Trains from the weights at hand, by default by the program's own stages.",
                                  .groups = &flags,
                                  .group_count = 1};
    const char *stages = nullptr;
    const PdecExit status = prompt_flags(prompt, &line, argument, &stages);
    if (status != PDEC_PROCEED)
        return status == PDEC_EXIT_SUCCESS;
    PdecSchedule schedule;
    /* The update reads the tables again, which may have been edited meanwhile. */
    return is_finished(prompt) && resolve_schedule(prompt, stages, &overrides, &schedule) &&
           prompt_set_program(prompt, prompt_file(prompt)) && train(prompt, &schedule);
}

/* ---- Saving ---- */

static bool write_run(Prompt *prompt, const PdecRecord *record, const char *path) {
    const PdecSession *session = record->session;
    PdecJudge *judge = pdec_judge_create(session, &prompt->diagnostics);
    PdecFolder *folder = judge ? pdec_folder_create(path, &prompt->diagnostics) : nullptr;
    bool is_written = false;
    if (folder) {
        PdecVerdict *verdict = pdec_verdict_create(judge, session, record->schedule);
        is_written = pdec_record_problem(folder, record) &&
                     pdec_record_model(folder, record, session->training.model) &&
                     pdec_record_verdict(folder, record, judge, verdict);
        pdec_verdict_destroy(verdict);
    }
    if (is_written) {
        report_write(folder, session->training.instance, session->training.model);
        printf("wrote %s\n", folder->path);
    }
    if (folder && folder->earlier)
        printf("the earlier run is now %s\n", folder->earlier);
    pdec_folder_close(folder);
    pdec_judge_destroy(judge);
    return is_written;
}

static bool record_run(Prompt *prompt, const Live *live, const LastTraining *last, const char *path) {
    PdecSession *session = start_session(prompt, live->instance, &last->schedule, last->seed);
    if (!session)
        return false;
    const PdecHistory own = session->history;
    session->history = last->steps ? last->history : own;
    session->steps = last->steps;
    session->seconds = last->seconds;
    session->ending = last->ending;
    json_t *manifest = pdec_manifest_create(session, &last->schedule, (PdecWords){}, nullptr);
    const PdecRecord record = {session, &last->schedule, manifest, live->compile_seconds,
                               pdec_clock() - last->seconds - live->compile_seconds};
    const bool is_written = write_run(prompt, &record, path);
    json_decref(manifest);
    session->history = own;
    pdec_session_destroy(session);
    return is_written;
}

/* The program is compiled again, so that the folder has its text as it stands. Where that has changed since the last
 * training, the weights are judged as a run of no steps. */
bool prompt_save_run(Prompt *prompt, const char *argument) {
    if (!prompt->state.weights)
        return prompt_fail(prompt, "`train` first, or save the program alone as FILE.pde",
                           "there are no weights to save");
    LastTraining last = prompt->last;
    if (!last.steps) {
        last = (LastTraining){.seed = prompt->seed, .ending = PDEC_ENDED_AT_LIMIT};
        if (!resolve_schedule(prompt, "", &(PdecOverrides){}, &last.schedule))
            return false;
    }
    Live live = {.precision = prompt->live.precision};
    const bool is_saved = live_update(&live, prompt_file(prompt), prompt->arena, &prompt->diagnostics) &&
                          record_run(prompt, &live, &last, argument);
    live_release(&live);
    return is_saved;
}
