/* The parts of the joint method, against sums written out in full. */
#include "base/memory.h"
#include "base/random.h"
#include "network/shape.h"
#include "suite.h"
#include "train/joint/balance.h"
#include "train/joint/cholesky.h"
#include "train/joint/course.h"
#include "train/joint/judge.h"
#include "train/joint/mixing.h"
#include "train/joint/normal.h"
#include "train/joint/priority.h"
#include "train/joint/sample.h"
#include "train/measure.h"
#include "trial.h"

#include <stdlib.h>
#include <string.h>

static const char *const MIXED = "space x in [0, 2]\nnetwork [u, f](x) = mlp(layers = [9, 8])\nunknown k = 3\n"
                                 "equation -k*u_xx = f + u^2\nboundary u = x\nconstraint f <= 0\n"
                                 "minimize (u - f)^2 + u_x^2\n";

static double random_gram(size_t order, size_t i, size_t j) {
    double sum = i == j;
    for (size_t k = 0; k < 5; k++)
        sum += pdec_normal(pdec_key(order, i), k) * pdec_normal(pdec_key(order, j), k);
    return sum;
}

static void check_cholesky(const PdecCode *code, size_t order) {
    const size_t stride = pdec_round_up(order, PDEC_MAX_LANES);
    double *matrix = PDEC_NEW(double, order *stride), *vector = PDEC_NEW(double, order);
    for (size_t i = 0; i < order; i++)
        for (size_t j = 0; j < order; j++) {
            matrix[i * stride + j] = random_gram(order, i, j);
            vector[i] += matrix[i * stride + j] * (double)j;
        }
    CU_ASSERT(pdec_cholesky_factor(code, nullptr, matrix, order, stride));
    pdec_cholesky_solve(matrix, order, stride, vector);
    for (size_t i = 0; i < order; i++)
        ASSERT_NEAR(vector[i], (double)i, 1e-9);
    matrix[(order - 1) * (stride + 1)] = -1;
    CU_ASSERT_FALSE(pdec_cholesky_factor(code, nullptr, matrix, order, stride));
    free(matrix);
    free(vector);
}

static void cholesky_solves_across_blocks(void) {
    Trial trial = trial_create(MIXED);
    static const size_t orders[] = {1, 47, 48, 49, 131};
    for (size_t o = 0; o < PDEC_LENGTH(orders); o++)
        check_cholesky(trial.instance->code, orders[o]);
    trial_destroy(&trial);
}

static PdecSystem *linearised_system(const Trial *trial, size_t batch, double **residuals) {
    PdecSampler *sampler = pdec_sampler_create(trial->training, &(PdecSettings){.batch = batch});
    PdecSystem *system = pdec_sample_evenly(sampler, (PdecSampling){.horizon = 1});
    double scales[8], *values = PDEC_NEW(double, system->slot_count);
    pdec_balance(trial->training, system, 0.3, scales);
    pdec_system_evaluate(system, values);
    pdec_system_linearise(system, values);
    *residuals = PDEC_NEW(double, system->slot_count);
    pdec_system_residuals(system, values, *residuals);
    free(values);
    pdec_sampler_destroy(sampler);
    return system;
}

static void add_jv(const PdecSystem *system, const double *direction, double *slots) {
    for (const PdecBlock *block = system->blocks; block < system->blocks + system->block_count; block++) {
        const size_t count = block->batch->count;
        double *products = PDEC_NEW(double, block->rows *count);
        const PdecBlockContext context = {system, block};
        if (block->rows)
            pdec_engine_jv(system->engine, block->batch, pdec_block_rows(&context, 0, count), direction, products);
        for (size_t i = 0; i < block->rows * count; i++)
            slots[block->first + i / count * block->batch->stride + i % count] += products[i];
        free(products);
    }
}

/* Jᵀ(residuals + J step) + gradient + damping step / mobility² is zero, with no Gram matrix formed. */
static void check_normal_equations(const Trial *trial, size_t batch, bool is_wide, bool is_sharp) {
    const size_t count = trial->training->model->parameter_count;
    const double damping = 1e-3;
    double *residuals = nullptr, *mobility = PDEC_NEW(double, 4 * count);
    double *gradient = mobility + count, *step = gradient + count, *returned = step + count;
    PdecSystem *system = linearised_system(trial, batch, &residuals);
    CU_ASSERT_EQUAL(system->row_count < count, is_wide);
    for (size_t p = 0; p < count; p++)
        mobility[p] = (double)(p % 3);
    pdec_system_add_linear(system, returned);
    PdecNormal *normal = pdec_normal_create();
    pdec_normal_form(normal, system, count, mobility);
    CU_ASSERT_EQUAL(is_sharp && pdec_normal_sharpen(normal), is_sharp);
    CU_ASSERT(pdec_normal_factor(normal, damping));
    pdec_normal_solve(normal, residuals, returned, step);
    pdec_system_add_linear(system, gradient);
    pdec_system_add_transposed(system, residuals, gradient);
    for (size_t p = 0; p < count; p++)
        ASSERT_NEAR(mobility[p] * mobility[p] * (returned[p] - gradient[p]), 0, 1e-11);
    memset(residuals, 0, system->slot_count * sizeof(double));
    add_jv(system, step, residuals);
    pdec_system_add_transposed(system, residuals, gradient);
    for (size_t p = 0; p < count; p++)
        ASSERT_NEAR(mobility[p] * mobility[p] * gradient[p] + damping * step[p], 0, 1e-11);
    pdec_normal_destroy(normal);
    pdec_system_destroy(system);
    free(residuals);
    free(mobility);
}

static void each_gram_matrix_solves_the_normal_equations(void) {
    Trial trial = trial_create(MIXED);
    check_normal_equations(&trial, 11, true, false);
    check_normal_equations(&trial, 700, false, false);
    check_normal_equations(&trial, 700, false, true);
    check_normal_equations(&trial, 20000, false, false); /* too many rows to keep */
    trial_destroy(&trial);
}

static void sharpening_allows_a_damping_below_rounding(void) {
    Trial trial = trial_create(MIXED);
    const size_t count = trial.training->model->parameter_count;
    double *residuals = nullptr, *mobility = PDEC_NEW(double, count);
    PdecSystem *system = linearised_system(&trial, 700, &residuals);
    for (size_t p = 0; p < count; p++)
        mobility[p] = 1;
    PdecNormal *normal = pdec_normal_create();
    pdec_normal_form(normal, system, count, mobility);
    CU_ASSERT_FALSE(pdec_normal_factor(normal, 1e-23));
    CU_ASSERT(pdec_normal_sharpen(normal));
    CU_ASSERT(pdec_normal_factor(normal, 1e-23));
    pdec_normal_destroy(normal);
    pdec_system_destroy(system);
    free(residuals);
    free(mobility);
    trial_destroy(&trial);
}

/* x += b - A x diverges for this diagonal A, whose three distinct entries four trials pin down. */
static void mixing_solves_what_iteration_cannot(void) {
    const double diagonal[] = {0.3, 1.2, 5, 5};
    double trial[4] = {}, correction[4], gradient[4];
    PdecMixing mixing = pdec_mixing_create(4);
    for (size_t k = 0; k < 4; k++) {
        for (size_t p = 0; p < 4; p++) {
            gradient[p] = diagonal[p] * trial[p] - 1;
            correction[p] = -gradient[p];
            trial[p] += correction[p];
        }
        pdec_mixing_add(&mixing, trial, correction, gradient);
    }
    for (size_t p = 0; p < 4; p++)
        ASSERT_NEAR(trial[p], 1 / diagonal[p], 1e-3);
    pdec_mixing_destroy(&mixing);
}

static void chosen_points_keep_means(void) {
    enum {
        SIZE = 8000,
        COUNT = 1000
    };
    double *numbers = PDEC_NEW(double, 3 * SIZE + COUNT), *weights = numbers + 3 * (size_t)SIZE, mean = 0;
    PdecBatch batch = {.count = SIZE, .stride = SIZE, .weights = numbers};
    const PdecTermSurvey found = {&batch, numbers + SIZE, .leverage = numbers + 2 * (size_t)SIZE};
    for (size_t i = 0; i < SIZE; i++) {
        const double x = ((double)i + 0.5) / SIZE;
        batch.weights[i] = 1.0 / SIZE;
        found.values[i] = sin(9 * x);
        found.leverage[i] = pow(x, -3);
    }
    size_t indices[COUNT], near_zero = 0;
    pdec_priority_choose(&found, 1, COUNT, indices, weights);
    for (size_t k = 0; k < COUNT; k++) {
        mean += weights[k] * pow(((double)indices[k] + 0.5) / SIZE, 2);
        near_zero += indices[k] < SIZE / 50;
    }
    ASSERT_NEAR(mean, 1.0 / 3, 5e-3);
    CU_ASSERT_EQUAL(near_zero, SIZE / 50);
    free(numbers);
}

static double merit_with(const Trial *trial, const PdecSystem *system, size_t parameter, double change) {
    PdecModel *model = pdec_model_copy(trial->training->model);
    model->weights[parameter] += change;
    pdec_engine_load(system->engine, model);
    double *values = PDEC_NEW(double, system->slot_count);
    const double merit = pdec_system_evaluate(system, values);
    free(values);
    pdec_model_destroy(model);
    return merit;
}

static void the_gradient_is_the_merits(void) {
    Trial trial = trial_create(MIXED);
    const size_t count = trial.training->model->parameter_count;
    double *residuals = nullptr, *gradient = PDEC_NEW(double, count);
    PdecSystem *system = linearised_system(&trial, 40, &residuals);
    pdec_system_add_linear(system, gradient);
    pdec_system_add_transposed(system, residuals, gradient);
    for (size_t p = 0; p < count; p++)
        ASSERT_NEAR(gradient[p], (merit_with(&trial, system, p, 1e-6) - merit_with(&trial, system, p, -1e-6)) / 2e-6,
                    1e-7);
    pdec_system_destroy(system);
    free(residuals);
    free(gradient);
    trial_destroy(&trial);
}

static void widening_keeps_the_function(void) {
    Trial trial = trial_create("space x in [0, 1]\nparameter k in [1, 2]\nnetwork u(x, k) = mlp(gates = [k])\n"
                               "network v(x) = mlp(layers = [5], fourier = 3)\nnetwork w(x)\nunknown a = 2\n"
                               "equation u_xx + v*w_x = a*k\n");
    const PdecTraining *training = trial.training;
    const double before = pdec_term_measure(training, 0, 64, false).rms;
    PdecModel *wide = pdec_shape_widen(training->model, (PdecStyle){.gain = 2, .head = 1}, 900, 1);
    CU_ASSERT(wide->parameter_count > 2 * training->model->parameter_count);
    pdec_engine_load(training->engine, wide);
    ASSERT_NEAR(pdec_term_measure(training, 0, 64, false).rms, before, 1e-13 * before);
    pdec_model_destroy(wide);
    trial_destroy(&trial);
}

/* How many entrants run, if number `winner` ends its turn best of all, at that horizon and violation. */
static size_t count_entrants(const Trial *trial, size_t winner, double horizon, double relative) {
    const double ones[8] = {1, 1, 1, 1, 1, 1, 1, 1};
    pdec_judge_keep(trial->training, &(PdecScore){horizon, ones, ones});
    PdecCourse course = pdec_course_start(trial->training);
    size_t count = 0;
    for (; pdec_course_is_racing(&course); count++) {
        const PdecRoundResult turn = {100, .gain = count <= winner ? 1 : -1,
                                      .relative = count == winner ? relative : 1};
        pdec_course_advance(&course, trial->training, turn);
    }
    return count;
}

static void fast_waves_race_unless_tanh_has_met_the_terms(void) {
    const size_t tanh_entrant = 1;
    Trial plane =
        trial_create("space x in [0, 1], y in [0, 1] network u(x, y) equation u_xx + u_yy = 1 boundary u = 0");
    CU_ASSERT_EQUAL(count_entrants(&plane, tanh_entrant, 1, 1e-3), 3);
    CU_ASSERT_EQUAL(count_entrants(&plane, tanh_entrant, 1, 0.1), 5);
    CU_ASSERT_EQUAL(count_entrants(&plane, tanh_entrant, 0.5, 1e-3), 5);
    CU_ASSERT_EQUAL(count_entrants(&plane, tanh_entrant + 1, 1, 1e-3), 5);
    trial_destroy(&plane);
    Trial line = trial_create("space x in [0, 1] network u(x) equation u_xx = 1 boundary u = 0");
    CU_ASSERT_EQUAL(count_entrants(&line, tanh_entrant, 1, 1e-3), 7);
    trial_destroy(&line);
}

SUITE(TEST(cholesky_solves_across_blocks), TEST(each_gram_matrix_solves_the_normal_equations),
      TEST(sharpening_allows_a_damping_below_rounding), TEST(mixing_solves_what_iteration_cannot),
      TEST(chosen_points_keep_means), TEST(the_gradient_is_the_merits), TEST(widening_keeps_the_function),
      TEST(fast_waves_race_unless_tanh_has_met_the_terms))
