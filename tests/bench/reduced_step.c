/* What a step of Tanabe's first-order modes costs in steps of `penalty`, with one constraint. */
#include "base/memory.h"
#include "trial.h"

#include <math.h>
#include <stdlib.h>

enum {
    ROUNDS = 5
};

constexpr double most_reduced_cost = 1.5;

static double step_seconds(const char *layers, size_t batch, const char *method) {
    char *text = pdec_format("space x in [-1, 1]\nparameter A in [0.2, 5], k in [1, 30], phi in [-0.5, 0.5]\n"
                             "network u(x, A, k, phi) = mlp(layers = %s, activation = swish)\n"
                             "data u = A*sin(k*x + phi) with points = 50000\nequation u_xx + k^2*u = 0\n"
                             "train %sbatch = %zu, seconds = 0.2)\n",
                             layers, method, batch);
    Trial trial = trial_create(text);
    double least = INFINITY;
    for (size_t round = 0; round < ROUNDS; round++) {
        pdec_train(trial.session, &trial.schedule, &(PdecObserver){}, &trial.diagnostics);
        const PdecHistory *history = &trial.session->history;
        const double *first = history->rows, *last = first + (history->count - 1) * history->width;
        least = fmin(least, (last[PDEC_HISTORY_SECONDS] - first[PDEC_HISTORY_SECONDS]) / (last[PDEC_HISTORY_STEP] - 1));
        trial_restart(&trial);
    }
    trial_destroy(&trial);
    free(text);
    return least;
}

int main(void) {
    static const struct {
        const char *layers;
        size_t batch;
    } cases[] = {{"[20, 20]", 100}, {"[50, 50, 50, 50, 50]", 100}, {"[50, 50, 50, 50, 50]", 1000}};
    bool is_met = true;
    for (size_t c = 0; c < PDEC_LENGTH(cases); c++) {
        const double penalty = step_seconds(cases[c].layers, cases[c].batch, "penalty(");
        const double reduced = step_seconds(cases[c].layers, cases[c].batch, "tanabe(mode = reduced, ");
        const double pointwise = step_seconds(cases[c].layers, cases[c].batch, "tanabe(mode = pointwise, ");
        printf("%-22s batch %4zu   penalty %6.3f ms   reduced %.2fx   pointwise %.2fx\n", cases[c].layers,
               cases[c].batch, 1e3 * penalty, reduced / penalty, pointwise / penalty);
        is_met &= reduced <= most_reduced_cost * penalty;
    }
    return is_met ? EXIT_SUCCESS : EXIT_FAILURE;
}
