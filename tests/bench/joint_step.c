/* Where the time of a joint step goes. The rest is drawing points, choosing among them, and bookkeeping. */
#include "base/clock.h"
#include "base/memory.h"
#include "train/joint/balance.h"
#include "train/joint/joint.h"
#include "train/joint/normal.h"
#include "train/joint/sample.h"
#include "trial.h"

#include <dlfcn.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    REPEATS = 5,
    STEPS = 20,
    MOST_SAMPLES = 1 << 16
};

constexpr double least_share = 0.7;

/* Of forming and factoring the normal equations once. */
typedef struct {
    double seconds, work;
    size_t rows;
} Parts;

static Parts time_parts(const Trial *trial) {
    const size_t count = trial->training->model->parameter_count;
    PdecSampler *sampler = pdec_sampler_create(trial->training, trial->settings);
    PdecSystem *system = pdec_sample_evenly(sampler, (PdecSampling){.horizon = 1});
    PdecNormal *normal = pdec_normal_create();
    double scales[2], *values = PDEC_NEW(double, system->slot_count), *ones = PDEC_NEW(double, count);
    for (size_t p = 0; p < count; p++)
        ones[p] = 1;
    pdec_balance(trial->training, system, 1, scales);
    pdec_system_evaluate(system, values);
    pdec_system_linearise(system, values);
    Parts parts = {.seconds = INFINITY, .rows = system->row_count};
    for (size_t r = 0; r < REPEATS; r++) {
        const double start = pdec_clock();
        pdec_normal_form(normal, system, count, ones);
        pdec_normal_factor(normal, 1e-3);
        parts.seconds = fmin(parts.seconds, pdec_clock() - start);
    }
    parts.work = pdec_normal_work(normal);
    free(values);
    free(ones);
    pdec_normal_destroy(normal);
    pdec_system_destroy(system);
    pdec_sampler_destroy(sampler);
    return parts;
}

/* Where the main thread was, at even intervals. */
typedef struct {
    void *addresses[MOST_SAMPLES];
    size_t count;
} Profile;

static void take_sample(int, siginfo_t *signal, void *context) {
    Profile *profile = signal->si_value.sival_ptr;
    const mcontext_t *registers = &((ucontext_t *)context)->uc_mcontext;
#ifdef __aarch64__
    const void *counter = &registers->pc;
#else
    const void *counter = &registers->gregs[REG_RIP];
#endif
    if (profile->count < MOST_SAMPLES)
        memcpy(&profile->addresses[profile->count++], counter, sizeof(void *));
}

static timer_t start_sampling(Profile *profile) {
    sigaction(SIGPROF, &(struct sigaction){.sa_sigaction = take_sample, .sa_flags = SA_SIGINFO | SA_RESTART}, nullptr);
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGPROF, .sigev_value.sival_ptr = profile};
    const struct timespec interval = {.tv_nsec = 1'000'000};
    timer_t timer = nullptr;
    timer_create(CLOCK_MONOTONIC, &event, &timer);
    timer_settime(timer, 0, &(struct itimerspec){interval, interval}, nullptr);
    return timer;
}

/* Generated code belongs to no file. Waiting for another thread counts against the share. */
static double share_in_kernels(const Profile *profile) {
    size_t count = 0;
    for (size_t s = 0; s < profile->count; s++) {
        Dl_info owner;
        count += !dladdr(profile->addresses[s], &owner) || strstr(owner.dli_fname, "openblas");
    }
    return (double)count / (double)profile->count;
}

static double step_seconds(const Trial *trial, Profile *profile) {
    double rms[2], multipliers[2];
    void *joint = pdec_joint_method.create(trial->training, trial->settings, nullptr);
    timer_t timer = start_sampling(profile);
    const double start = pdec_clock();
    for (size_t step = 0; step < STEPS; step++)
        pdec_joint_method.step(joint, &(PdecStepReport){0, rms, multipliers});
    const double seconds = (pdec_clock() - start) / STEPS;
    timer_delete(timer);
    pdec_joint_method.destroy(joint);
    return seconds;
}

static bool measure(const char *layers, size_t batch) {
    char *text = pdec_format("space x in [0, 1], y in [0, 1]\nnetwork u(x, y) = mlp(layers = %s)\n"
                             "equation laplacian(u) = exp(u)\nboundary u = x*y\ntrain tanabe(batch = %zu)\n",
                             layers, batch);
    Trial trial = trial_create(text);
    Profile *profile = PDEC_NEW(Profile, 1);
    const Parts parts = time_parts(&trial);
    const double step = step_seconds(&trial, profile), share = share_in_kernels(profile);
    printf("%5zu weights %5zu rows   step %6.1f ms, %2.0f%% in generated code or OpenBLAS   "
           "Jacobian, Gram and Cholesky %6.1f ms at %3.0f GFLOP/s\n",
           trial.training->model->parameter_count, parts.rows, 1e3 * step, 100 * share, 1e3 * parts.seconds,
           1e-9 * parts.work / parts.seconds);
    free(profile);
    trial_destroy(&trial);
    free(text);
    return share >= least_share;
}

int main(void) {
    bool is_met = measure("[16, 16, 16, 16]", 1500);
    is_met &= measure("[24, 24, 24, 24]", 3300);
    is_met &= measure("[50, 50, 50, 50, 50, 50, 50]", 500);
    return is_met ? EXIT_SUCCESS : EXIT_FAILURE;
}
