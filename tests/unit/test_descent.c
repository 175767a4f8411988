/* The mathematics of the first-order methods, against differences and LAPACK's least squares. */
#include "base/memory.h"
#include "base/random.h"
#include "suite.h"
#include "train/descent/descent.h"
#include "train/descent/optimizer.h"
#include "train/descent/pseudo_inverse.h"
#include "train/measure.h"
#include "train/state.h"
#include "trial.h"

#include <stdlib.h>
#include <string.h>

enum {
    ROOM = 128, /* for the weights of any network below */
    MOST_ROWS = 6
};

void dgelss_(const int *rows, const int *columns, const int *sides, double *matrix, const int *matrix_stride,
             double *side, const int *side_stride, double *singular_values, const double *cutoff, int *rank,
             double *work, const int *work_size, int *info);

static double dot(size_t count, const double *a, const double *b) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Λ = (JJᵀ)⁺(g - J∇f) by a dense SVD, in place of g. */
static void dense_multipliers(size_t rows, size_t count, double jacobian[][ROOM], const double *objective, double *g) {
    double gram[MOST_ROWS * MOST_ROWS], singular_values[MOST_ROWS], work[ROOM];
    for (size_t r = 0; r < rows; r++) {
        g[r] -= dot(count, jacobian[r], objective);
        for (size_t s = 0; s < rows; s++)
            gram[r * rows + s] = dot(count, jacobian[r], jacobian[s]);
    }
    const int order = (int)rows;
    int rank = 0, info = 0;
    dgelss_(&order, &order, &(int){1}, gram, &order, g, &order, singular_values, &(double){1e-12}, &rank, work,
            &(int){ROOM}, &info);
    CU_ASSERT_EQUAL(info, 0);
}

static void pseudo_inverse_matches_lapack(void) {
    for (uint64_t key = 0; key < 200; key++) {
        const size_t rows = 1 + key % MOST_ROWS, count = 1 + key / MOST_ROWS % 8;
        double jacobian[MOST_ROWS][ROOM], gram[2 * MOST_ROWS * MOST_ROWS], ours[MOST_ROWS], dense[MOST_ROWS];
        for (size_t r = 0; r < rows; r++) {
            ours[r] = dense[r] = pdec_normal(key, r);
            for (size_t i = 0; i < count; i++)
                jacobian[r][i] = pdec_normal(pdec_key(key, r), i);
            for (size_t s = 0; s <= r; s++)
                gram[r * rows + s] = gram[s * rows + r] = dot(count, jacobian[r], jacobian[s]);
        }
        pdec_pseudo_solve(rows, gram, ours, gram + rows * rows, PDEC_F64);
        dense_multipliers(rows, count, jacobian, (double[ROOM]){}, dense);
        for (size_t r = 0; r < rows; r++)
            ASSERT_NEAR(ours[r], dense[r], 1e-7 * sqrt(dot(rows, dense, dense)));
    }
}

static double step_once(Trial *trial, const PdecMethod *method, void *self, double *multipliers) {
    double rms[MOST_ROWS];
    PdecStepReport report = {.rms = rms, .multipliers = multipliers};
    CU_ASSERT_EQUAL(method->step(self, &report), PDEC_GOING);
    trial->training->step++;
    return report.loss;
}

static Trial trial_with(const char *terms, const char *train) {
    char *text = pdec_format("space x in [0, 2]\nnetwork [u, v](x) = mlp(layers = [6], activation = tanh)\n"
                             "unknown k = 0.7\n%s\ntrain %s\n",
                             terms, train);
    Trial trial = trial_create(text);
    free(text);
    return trial;
}

static void gradient_matches_differences(void) {
    static const char terms[] = "equation [u_xx + k*u, v_x] = [1, u*v] with weight = 3\nconstraint 0.1 <= u <= 0.2\n"
                                "boundary u = x\ndata v = sin(x)\nminimize u_x^2 + k*v\n";
    Trial trial = trial_with(terms, "dual(optimizer = sgd, rate = 1e-3, batch = 40)");
    PdecModel *model = trial.training->model;
    for (size_t form = 0; form < 4; form++) {
        PdecSettings settings = *trial.settings;
        settings.augmented = form == 3;
        settings.violation = (PdecReduction)(form % 3);
        trial.training->step = 0;
        PdecDescent *descent = pdec_dual_method.create(trial.training, &settings, &trial.diagnostics);
        for (size_t step = 0; step < 5; step++)
            step_once(&trial, &pdec_dual_method, descent, (double[MOST_ROWS]){});
        double gradient[ROOM];
        pdec_loss_evaluate(descent->loss, model, gradient);
        for (size_t i = 0; i < model->parameter_count; i++) {
            const double weight = model->weights[i], h = 1e-6;
            model->weights[i] = weight + h;
            const double above = pdec_loss_evaluate(descent->loss, model, nullptr);
            model->weights[i] = weight - h;
            const double below = pdec_loss_evaluate(descent->loss, model, nullptr);
            model->weights[i] = weight;
            ASSERT_NEAR(gradient[i], (above - below) / (2 * h), 1e-6 * (1 + fabs(gradient[i])));
        }
        pdec_dual_method.destroy(descent);
    }
    trial_destroy(&trial);
}

static void dual_multipliers_rise_by_the_violation(void) {
    Trial trial = trial_with("equation u_x = k*v\nboundary u = x", "dual(ascent = 0.5)");
    PdecDescent *descent = pdec_dual_method.create(trial.training, trial.settings, &trial.diagnostics);
    const PdecLossTerm *equation = &descent->loss->terms[0];
    double expected = 1;
    for (size_t step = 0; step < 3; step++) {
        double multipliers[2] = {NAN, NAN};
        step_once(&trial, &pdec_dual_method, descent, multipliers);
        expected += 0.5 * equation->squares[0] * equation->scales[0] * equation->scales[0];
        ASSERT_NEAR(multipliers[0], expected, 1e-12);
        CU_ASSERT(expected > 1 && isnan(multipliers[1]));
    }
    pdec_dual_method.destroy(descent);
    trial_destroy(&trial);
}

static void assert_step_is(Trial *trial, const PdecMethod *method, void *self, const double *direction,
                           double *multipliers) {
    const size_t count = trial->training->model->parameter_count;
    double before[ROOM];
    memcpy(before, trial->training->model->weights, count * sizeof(double));
    step_once(trial, method, self, multipliers);
    for (size_t i = 0; i < count; i++)
        ASSERT_NEAR((before[i] - trial->training->model->weights[i]) / trial->settings->rate, direction[i],
                    1e-8 * sqrt(dot(count, direction, direction)));
}

/* The second and third constraints have the same gradient, so J loses rank. */
static void reduced_step_is_tanabes(void) {
    Trial trial =
        trial_with("data u = sin(x)\nequation u_xx = k*v with points = 30\nboundary v = x\nboundary 2*v = 2*x",
                   "tanabe(mode = reduced, optimizer = sgd, rate = 0.01)");
    PdecDescent *descent = pdec_reduced_method.create(trial.training, trial.settings, &trial.diagnostics);
    const size_t count = trial.training->model->parameter_count;
    double direction[ROOM] = {}, jacobian[3][ROOM] = {}, dense[3], ours[4];
    pdec_loss_term(descent->loss, &descent->loss->terms[0], direction);
    for (size_t r = 0; r < 3; r++)
        dense[r] = pdec_loss_term(descent->loss, &descent->loss->terms[1 + r], jacobian[r]);
    dense_multipliers(3, count, jacobian, direction, dense);
    for (size_t r = 0; r < 3; r++)
        for (size_t i = 0; i < count; i++)
            direction[i] += dense[r] * jacobian[r][i];
    assert_step_is(&trial, &pdec_reduced_method, descent, direction, ours);
    for (size_t r = 0; r < 3; r++)
        ASSERT_NEAR(ours[1 + r], dense[r], 1e-8 * fabs(dense[r]));
    pdec_reduced_method.destroy(descent);
    trial_destroy(&trial);
}

/* The third component repeats the first, so each point's J loses rank. */
static void pointwise_step_is_the_mean_of_tanabes(void) {
    enum {
        POINTS = 7,
        ROWS = 3
    };
    Trial trial = trial_with("data u = sin(x)\nequation [u_xx, v_x + u, 3*u_xx] = [k*v, 1, 3*k*v] with points = 7",
                             "tanabe(mode = pointwise, optimizer = sgd, rate = 0.01)");
    PdecDescent *descent = pdec_pointwise_method.create(trial.training, trial.settings, &trial.diagnostics);
    const PdecBatch *batch = descent->loss->terms[1].sample.batch;
    const size_t count = trial.training->model->parameter_count;
    double objective[ROOM] = {}, direction[ROOM], rows[ROOM][ROWS * POINTS];
    pdec_loss_term(descent->loss, &descent->loss->terms[0], objective);
    memcpy(direction, objective, sizeof direction);
    double *values = pdec_batch_values(trial.training, batch);
    pdec_engine_jacobian(trial.training->engine, batch, (PdecRows){.count = POINTS, .rows = ROWS}, rows[0],
                         ROWS * POINTS);
    for (size_t point = 0; point < POINTS; point++) {
        double jacobian[ROWS][ROOM], dense[ROWS];
        for (size_t r = 0; r < ROWS; r++) {
            dense[r] = values[r * batch->stride + point];
            for (size_t i = 0; i < count; i++)
                jacobian[r][i] = rows[i][r * POINTS + point];
        }
        dense_multipliers(ROWS, count, jacobian, objective, dense);
        for (size_t r = 0; r < ROWS; r++)
            for (size_t i = 0; i < count; i++)
                direction[i] += batch->weights[point] * dense[r] * jacobian[r][i];
    }
    assert_step_is(&trial, &pdec_pointwise_method, descent, direction, (double[2]){});
    free(values);
    pdec_pointwise_method.destroy(descent);
    trial_destroy(&trial);
}

/* After a time of 1, while the objective is descended too. The reduced constraint is the square of the residual. */
static void constraints_decay_exponentially(void) {
    for (int power = 1; power <= 2; power++) {
        Trial trial =
            trial_with("data u = sin(x)\nconstraint u_x + k*v^3 = 2 where x = 1",
                       power == 1 ? "tanabe(mode = pointwise, optimizer = sgd, rate = 5e-4, steps = 2000, batch = 16)"
                                  : "tanabe(mode = reduced, optimizer = sgd, rate = 5e-4, steps = 2000, batch = 16)");
        const double before = pdec_term_measure(trial.training, 1, 1, false).rms,
                     misfit = pdec_term_measure(trial.training, 0, 99, false).rms;
        pdec_train(trial.session, &trial.schedule, &(PdecObserver){}, &trial.diagnostics);
        ASSERT_NEAR(pow(pdec_term_measure(trial.training, 1, 1, false).rms / before, power), exp(-1), 2e-3);
        CU_ASSERT(pdec_term_measure(trial.training, 0, 99, false).rms != misfit);
        trial_destroy(&trial);
    }
}

typedef struct {
    double point[2], gradient[2];
} Valley;

static double rosenbrock(void *context) {
    Valley *valley = context;
    const double x = valley->point[0], bend = valley->point[1] - x * x;
    valley->gradient[0] = -400 * x * bend - 2 * (1 - x);
    valley->gradient[1] = 200 * bend;
    return 100 * bend * bend + (1 - x) * (1 - x);
}

static void descend_valley(PdecOptimizer *optimizer, double rate, size_t steps, double tolerance) {
    Valley valley = {{-1.2, 1}, {}};
    PdecMove move = {pdec_state_create(), 0, rate, valley.point, 2, 0, valley.gradient, rosenbrock, &valley};
    for (bool has_moved = true; has_moved && move.step < steps; move.step++) {
        move.loss = rosenbrock(&valley);
        has_moved = optimizer(&move);
    }
    ASSERT_NEAR(valley.point[0], 1, tolerance);
    ASSERT_NEAR(valley.point[1], 1, tolerance);
    pdec_state_destroy(move.state);
}

static void optimizers_find_rosenbrocks_minimum(void) {
    descend_valley(pdec_lbfgs_move, 1, 60, 1e-9);
    descend_valley(pdec_adam_move, 0.02, 4000, 1e-3);
    descend_valley(pdec_sgd_move, 1e-3, 30000, 1e-3);
}

SUITE(TEST(pseudo_inverse_matches_lapack), TEST(gradient_matches_differences),
      TEST(dual_multipliers_rise_by_the_violation), TEST(reduced_step_is_tanabes),
      TEST(pointwise_step_is_the_mean_of_tanabes), TEST(constraints_decay_exponentially),
      TEST(optimizers_find_rosenbrocks_minimum))
