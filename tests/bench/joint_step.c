/* Where the time of a joint step goes. The rest is drawing points, choosing among them, and bookkeeping. */
#include "base/clock.h"
#include "base/memory.h"
#include "train/joint/balance.h"
#include "train/joint/joint.h"
#include "train/joint/normal.h"
#include "train/joint/sample.h"
#include "trial.h"

#include <math.h>
#include <stdlib.h>

enum {
    REPEATS = 5,
    STEPS = 20
};

constexpr double least_share = 0.7;

typedef struct {
    double form, factor, pass; /* a pass is the values, Jᵀ times them, and two triangular solves */
    size_t rows;
    double work; /* of the first two */
} Parts;

static Parts time_parts(const Trial *trial) {
    const size_t count = trial->training->model->parameter_count;
    PdecSampler *sampler = pdec_sampler_create(trial->training, trial->settings);
    PdecSystem *system = pdec_sample_evenly(sampler, (PdecSampling){.horizon = 1});
    PdecNormal *normal = pdec_normal_create();
    double scales[2], *values = PDEC_NEW(double, system->slot_count), *ones = PDEC_NEW(double, 3 * count);
    for (size_t p = 0; p < count; p++)
        ones[p] = 1;
    pdec_balance(trial->training, system, 1, scales);
    pdec_system_evaluate(system, values);
    pdec_system_linearise(system, values);
    Parts parts = {INFINITY, INFINITY, INFINITY, .rows = system->row_count};
    for (size_t r = 0; r < REPEATS; r++) {
        const double start = pdec_clock();
        pdec_normal_form(normal, system, count, ones);
        const double formed = pdec_clock();
        pdec_normal_factor(normal, 1e-3);
        const double factored = pdec_clock();
        pdec_system_evaluate(system, values);
        pdec_normal_solve(normal, values, ones + count, ones + 2 * count);
        parts.pass = fmin(parts.pass, pdec_clock() - factored);
        parts.factor = fmin(parts.factor, factored - formed);
        parts.form = fmin(parts.form, formed - start);
    }
    parts.work = pdec_normal_work(normal);
    free(values);
    free(ones);
    pdec_normal_destroy(normal);
    pdec_system_destroy(system);
    pdec_sampler_destroy(sampler);
    return parts;
}

static double step_seconds(const Trial *trial) {
    double rms[2], multipliers[2];
    void *joint = pdec_joint_method.create(trial->training, trial->settings, nullptr);
    const double start = pdec_clock();
    for (size_t step = 0; step < STEPS; step++)
        pdec_joint_method.step(joint, &(PdecStepReport){0, rms, multipliers});
    const double seconds = (pdec_clock() - start) / STEPS;
    pdec_joint_method.destroy(joint);
    return seconds;
}

/* A step forms once, and factors and passes at least once and twice. So the share is a lower bound. */
static bool measure(const char *layers, size_t batch) {
    char *text = pdec_format("space x in [0, 1], y in [0, 1]\nnetwork u(x, y) = mlp(layers = %s)\n"
                             "equation laplacian(u) = exp(u)\nboundary u = x*y\ntrain tanabe(batch = %zu)\n",
                             layers, batch);
    Trial trial = trial_create(text);
    const size_t count = trial.training->model->parameter_count;
    const Parts parts = time_parts(&trial);
    const double step = step_seconds(&trial), share = (parts.form + parts.factor + 2 * parts.pass) / step;
    printf("%5zu weights %5zu rows   step %6.1f ms   Jacobian and Gram %2.0f%%   Cholesky %2.0f%% (together %3.0f "
           "GFLOP/s)   with the kernels %2.0f%%\n",
           count, parts.rows, 1e3 * step, 100 * parts.form / step, 100 * parts.factor / step,
           1e-9 * parts.work / (parts.form + parts.factor), 100 * share);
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
