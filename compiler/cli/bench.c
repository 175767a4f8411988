/* Times pdec_loss_evaluate, the call that each step of a first-order method makes. */
#include "base/clock.h"
#include "base/memory.h"
#include "cli/commands.h"
#include "compile.h"
#include "train/descent/loss.h"
#include "train/loop.h"

#include <jansson.h>
#include <omp.h>
#include <stdlib.h>

enum {
    LEAST_TIMINGS = 5,
    MOST_TIMINGS = 2000
};

constexpr double warming_seconds = 0.1;
constexpr double timing_seconds = 1;

static int compare_times(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_seconds(const PdecLoss *loss, const PdecModel *model) {
    double *gradient = PDEC_NEW(double, model->parameter_count), times[MOST_TIMINGS];
    double start = pdec_clock();
    do
        pdec_loss_evaluate(loss, model, gradient);
    while (pdec_clock() < start + warming_seconds);
    size_t count = 0;
    for (start = pdec_clock();
         count < LEAST_TIMINGS || (count < MOST_TIMINGS && pdec_clock() < start + timing_seconds);) {
        const double before = pdec_clock();
        pdec_loss_evaluate(loss, model, gradient);
        times[count++] = pdec_clock() - before;
    }
    free(gradient);
    qsort(times, count, sizeof times[0], compare_times);
    return times[count / 2];
}

static void print_timing(PdecTraining *training, const PdecSettings *settings, double compile_seconds) {
    PdecLoss *loss = pdec_loss_create(training, settings);
    const double seconds = median_seconds(loss, training->model);
    double flops = 0;
    size_t points = 0;
    for (size_t t = 0; t < loss->term_count; t++) {
        const PdecBatch *batch = loss->terms[t].sample.batch;
        flops += 3 * pdec_engine_flops(training->engine, batch->kernel) * (double)batch->count;
        points += batch->count;
    }
    json_t *timing = json_pack("{s:f, s:f, s:f, s:I, s:I, s:i}", "step_ms", 1e3 * seconds, "compile_ms",
                               1e3 * compile_seconds, "gflops", 1e-9 * flops / seconds, "points", (json_int_t)points,
                               "weights", (json_int_t)training->model->weight_count, "threads", omp_get_max_threads());
    json_dumpf(timing, stdout, JSON_REAL_PRECISION(5));
    putchar('\n');
    json_decref(timing);
    pdec_loss_destroy(loss);
}

static bool bench(const Compiled *compiled, double compile_seconds, PdecDiagnostics *diagnostics) {
    PdecInstance *instance = pdec_instance_create(compiled->program, compiled->code, nullptr, nullptr, diagnostics);
    if (!instance)
        return false;
    PdecScheduledStage stage = {.settings = {.method = PDEC_PENALTY, .optimizer = PDEC_ADAM}};
    PdecSession *session = pdec_session_create(instance, nullptr, 0, diagnostics);
    const bool is_ready = session && pdec_session_start(session, &(PdecSchedule){&stage, 1, 0}, diagnostics);
    if (is_ready)
        print_timing(&session->training, &stage.settings, compile_seconds);
    pdec_session_destroy(session);
    pdec_instance_destroy(instance);
    return is_ready;
}

PdecExit command_bench(int argc, char **argv, PdecArena *arena) {
    PdecPrecision precision = PDEC_F64;
    PdecWords sets = {};
    size_t threads = (size_t)omp_get_max_threads();
    const PdecFlagGroup groups[] = {command_precision_flag(&precision), command_set_flag(&sets),
                                    command_threads_flag(&threads)};
    const PdecCommandLine line = {
        .command = "pdec bench",
        .about = "Times one evaluation of the loss and its gradient, and prints the median as JSON.",
        .groups = groups,
        .group_count = PDEC_LENGTH(groups)};
    CheckRequest request;
    const PdecExit status = command_take_program(line, argc, argv, arena, &sets, &request);
    if (status != PDEC_PROCEED)
        return status;
    omp_set_num_threads((int)threads);

    const double started = pdec_clock();
    PdecDiagnostics diagnostics = {.stream = stderr};
    Compiled *compiled = compile(&request, precision, pdec_isa_of_host(), &diagnostics);
    if (!compiled)
        return command_blame(&request);
    const bool is_timed = bench(compiled, pdec_clock() - started, &diagnostics);
    compiled_destroy(compiled);
    return is_timed ? PDEC_EXIT_SUCCESS : PDEC_EXIT_ERROR;
}
