/* Plain gradient descent: forward Euler on the flow, with `rate` as the step in time. */
#include "train/descent/optimizer.h"

bool pdec_sgd_move(const PdecMove *move) {
    for (size_t i = 0; i < move->count; i++)
        move->weights[i] -= move->rate * move->gradient[i];
    return true;
}
