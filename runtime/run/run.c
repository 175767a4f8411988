#include "run/run.h"

#include "base/file.h"
#include "base/memory.h"
#include "run/checkpoint.h"
#include "run/inputs.h"
#include "run/lockstep.h"
#include "run/manifest.h"
#include "run/outcome.h"
#include "run/progress.h"
#include "run/resume.h"
#include "run/saved.h"
#include "run/voice.h"
#include "train/interrupt.h"

constexpr double checkpoint_interval = 10;

#define FLAG(name, field, kind, ...) {name, PDEC_FLAG_##kind, offsetof(PdecRunOptions, field), .value = __VA_ARGS__}

static const PdecFlag flags[] = {
    FLAG("out", out, TEXT, "DIR", "the run folder (default STEM.run); an earlier run there is moved aside",
         .letter = 'o'),
    FLAG("set", sets, TEXTS, "NAME=VALUE", "replace a constant"),
    FLAG("file", files, TEXTS, "OLD=NEW", "read another table in place of one that the program names"),
    FLAG("seed", seed, COUNT, "N", "of the first weights and the points (default 0)", 0, 1e15),
    FLAG("threads", threads, COUNT, "N", "(default OMP_NUM_THREADS, or all cores)", 1, 1024),
    FLAG("resume", resume, SWITCH, "", "go on from the last checkpoint in the run folder"),
    FLAG("init", init, TEXT, "RUN", "start from the weights of another run"),
    FLAG("quiet", quiet, SWITCH, "", "show no progress", .letter = 'q'),
};

PdecFlagGroup pdec_run_flags(PdecRunOptions *options) {
    return (PdecFlagGroup){.flags = flags, .count = PDEC_LENGTH(flags), .fields = options};
}

typedef struct {
    const PdecJob *job;
    const PdecRunOptions *options;
    PdecArena *arena;
    PdecDiagnostics diagnostics;
    PdecSchedule schedule;
    PdecInstance *instance;
    PdecSession *session;
    PdecJudge *judge;
    json_t *manifest;
    PdecRecord record;
    PdecFolder *folder;
    PdecProgress progress;
} Run;

static bool leads(const Run *run) {
    return pdec_ranks_leads(run->job->ranks);
}

static bool all_well(const Run *run, bool is_well) {
    return pdec_voice_all_well(run->job->ranks, is_well);
}

static PdecExit create_instance(Run *run) {
    const PdecJob *job = run->job;
    const double *given = pdec_constants_given(job->program, run->options->sets, run->arena);
    const PdecFileContent *files =
        given ? pdec_files_choose(job->program, run->options->files, job->embedded, run->arena) : nullptr;
    if (!files)
        return PDEC_EXIT_USAGE;
    run->instance = pdec_instance_create(job->program, job->code, given, files, &run->diagnostics);
    return run->instance ? PDEC_PROCEED : PDEC_EXIT_ERROR;
}

static PdecModel *read_first_model(Run *run) {
    PdecSavedRun *saved = pdec_saved_open(run->options->init, &run->diagnostics);
    PdecModel *model = saved ? pdec_saved_model(saved, run->job->program, &run->diagnostics) : nullptr;
    pdec_saved_close(saved);
    return model;
}

static bool create_session(Run *run) {
    const PdecRunOptions *options = run->options;
    PdecModel *model = nullptr;
    return (!options->init || (model = read_first_model(run))) &&
           (run->session = pdec_session_create(run->instance, model, options->seed, &run->diagnostics)) &&
           (run->judge = pdec_judge_create(run->session, &run->diagnostics));
}

/* All that reads the user's files. Each rank does it on its own, since any may fail. */
static PdecExit prepare(Run *run) {
    PdecExit status = pdec_schedule_resolve(run->job->program, &run->options->training, run->arena, &run->diagnostics,
                                            &run->schedule);
    if (status == PDEC_PROCEED)
        status = create_instance(run);
    return status == PDEC_PROCEED && !create_session(run) ? PDEC_EXIT_ERROR : status;
}

/* Makes the manifest. From here on the ranks work together, if theirs are the same. */
static bool describe(Run *run) {
    const PdecRunOptions *options = run->options;
    run->instance->ranks = run->job->ranks;
    PdecWords sets = {};
    for (size_t s = 0; s < run->job->compiled_sets.count; s++)
        PDEC_PUSH(run->arena, sets.items, sets.count, run->job->compiled_sets.items[s]);
    for (size_t s = 0; s < options->sets.count; s++)
        PDEC_PUSH(run->arena, sets.items, sets.count, options->sets.items[s]);
    run->manifest = pdec_manifest_create(run->session, &run->schedule, sets, options->init);
    run->record =
        (PdecRecord){run->session, &run->schedule, run->manifest, run->job->compile_seconds, run->job->started};
    return !run->job->ranks ||
           pdec_lockstep_begin(run->session, &run->schedule, run->manifest, options->resume, &run->diagnostics);
}

static const char *folder_path(const Run *run) {
    if (run->options->out)
        return run->options->out;
    return pdec_arena_format(run->arena, "%s.run", pdec_path_stem(run->job->program->path, run->arena));
}

static bool start(Run *run) {
    return all_well(run, pdec_session_start(run->session, &run->schedule, &run->diagnostics));
}

/* The start comes first, so that a program which cannot even begin does not displace an earlier run. */
static bool begin(Run *run) {
    return start(run) &&
           all_well(run, !leads(run) || (run->folder = pdec_folder_create(folder_path(run), &run->diagnostics)));
}

/* A run that ended before its first checkpoint starts again, which also gives the bits of an unbroken one. */
static bool resume(Run *run) {
    if (leads(run))
        run->folder = pdec_resume_open(folder_path(run), run->manifest, &run->diagnostics);
    if (!all_well(run, !leads(run) || run->folder))
        return false;
    if (!pdec_ranks_any(run->job->ranks, leads(run) && pdec_folder_has(run->folder, PDEC_CHECKPOINT_FILE)))
        return start(run);
    if (!all_well(run, pdec_checkpoint_restore(run->folder, run->session)))
        return false;
    run->record.started -= run->session->seconds;
    return true;
}

static void show_step(void *context, const PdecSession *session, const PdecStepReport *report, double remaining) {
    pdec_progress_step(&((Run *)context)->progress, session, report, remaining);
}

static bool save_checkpoint(void *context, const PdecSession *session, const PdecModel *best) {
    Run *run = context;
    pdec_progress_clear(&run->progress);
    return all_well(run, !leads(run) || (pdec_checkpoint_write(run->folder, session) &&
                                         pdec_record_model(run->folder, &run->record, best)));
}

/* The folder is the result and the table only repeats it, so a reader who has gone away changes nothing. */
static void flush_results(void) {
    fflush(stdout);
    clearerr(stdout);
}

static void print_outcome(Run *run, const PdecVerdict *verdict, bool is_written) {
    pdec_verdict_print(stdout, verdict, run->session);
    if (is_written)
        printf("\nwrote %s%s\n", run->folder->path, verdict->status == PDEC_INTERRUPTED ? "; --resume goes on" : "");
    flush_results();
    pdec_verdict_report(verdict, run->session, "training met its limit first; --resume with a higher one goes on",
                        &run->diagnostics);
}

/* The leader's work, for which it no longer has the other ranks. */
static PdecExit publish(Run *run, const PdecVerdict *verdict) {
    run->instance->ranks = nullptr;
    const bool is_written = pdec_record_verdict(run->folder, &run->record, run->judge, verdict);
    print_outcome(run, verdict, is_written);
    if (is_written && run->job->epilogue)
        run->job->epilogue(run->folder, run->instance, run->session->training.model);
    return is_written ? pdec_status_exit(verdict->status) : PDEC_EXIT_ERROR;
}

static PdecExit train_and_judge(Run *run) {
    if (!(run->options->resume ? resume(run) : begin(run)) ||
        !all_well(run, !leads(run) || pdec_record_problem(run->folder, &run->record)))
        return PDEC_EXIT_ERROR;
    run->progress = pdec_progress_create(stderr, &run->schedule);
    const PdecObserver observer = {run, run->options->quiet || !leads(run) ? nullptr : show_step, save_checkpoint,
                                   checkpoint_interval};
    if (pdec_train(run->session, &run->schedule, &observer, &run->diagnostics) == PDEC_ENDED_IN_ERROR)
        return PDEC_EXIT_ERROR;
    PdecVerdict *verdict = pdec_verdict_create(run->judge, run->session, &run->schedule);
    const PdecExit status = pdec_voice_settle(run->job->ranks, leads(run) ? publish(run, verdict) : PDEC_PROCEED);
    pdec_verdict_destroy(verdict);
    return status;
}

PdecExit pdec_run(const PdecJob *job, const PdecRunOptions *options) {
    signal(SIGPIPE, SIG_IGN); /* for warnings too, which come before training */
    pdec_lockstep_threads(job->ranks, options->threads);
    Run run = {.job = job, .options = options, .arena = pdec_arena_create(), .diagnostics = {.stream = stderr}};
    PdecExit status = pdec_voice_settle(job->ranks, prepare(&run));
    if (status == PDEC_PROCEED && !describe(&run))
        status = PDEC_EXIT_ERROR;
    if (status == PDEC_PROCEED) {
        PdecInterrupts interrupts;
        pdec_interrupts_catch(&interrupts);
        status = train_and_judge(&run);
        pdec_interrupts_release(&interrupts);
    }
    if (run.folder && run.folder->earlier) {
        printf("the earlier run is now %s\n", run.folder->earlier);
        flush_results();
    }
    pdec_folder_close(run.folder);
    json_decref(run.manifest);
    pdec_judge_destroy(run.judge);
    pdec_session_destroy(run.session);
    pdec_instance_destroy(run.instance);
    pdec_arena_destroy(run.arena);
    return status;
}
