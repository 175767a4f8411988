/* Adam, with the constants of Kingma and Ba. */
#include "train/descent/optimizer.h"
#include "train/state.h"

#include <math.h>

constexpr double mean_decay = 0.9;
constexpr double square_decay = 0.999;
constexpr double epsilon = 1e-8;

bool pdec_adam_move(const PdecMove *move) {
    double *restrict means = pdec_state_array(move->state, "adam.means", move->count);
    double *restrict squares = pdec_state_array(move->state, "adam.squares", move->count);
    double *restrict weights = move->weights;
    const double *restrict gradient = move->gradient;
    const double steps = (double)move->step + 1;
    const double rate = move->rate / (1 - pow(mean_decay, steps)), correction = 1 / (1 - pow(square_decay, steps));
    for (size_t i = 0; i < move->count; i++) {
        means[i] = mean_decay * means[i] + (1 - mean_decay) * gradient[i];
        squares[i] = square_decay * squares[i] + (1 - square_decay) * gradient[i] * gradient[i];
        weights[i] -= rate * means[i] / (sqrt(correction * squares[i]) + epsilon);
    }
    return true;
}
