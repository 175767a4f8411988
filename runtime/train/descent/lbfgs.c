/* Limited-memory BFGS, with a line search for the weak Wolfe conditions. Each pair of changes comes from one search,
 * so it stays true curvature when the points or the multipliers change between steps. */
#include "base/memory.h"
#include "train/descent/optimizer.h"
#include "train/state.h"

#include <cblas.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    PAIRS = 50,
    MOST_TRIALS = 30
};

constexpr double enough_decrease = 1e-4;
constexpr double enough_flattening = 0.9;

/* A ring of the latest changes of the weights and of the gradient. */
typedef struct {
    int count;
    double *moves, *turns, *curvatures;
    double *total; /* pairs since the memory was last cleared */
} Memory;

static double *pair_at(const Memory *memory, double *ring, size_t pair) {
    return ring + pair % PAIRS * (size_t)memory->count;
}

static double dot(int count, const double *a, const double *b) {
    return cblas_ddot(count, a, 1, b, 1);
}

/* The two-loop recursion. Without memory, a step downhill that is at most 1 long. */
static void find_direction(const Memory *memory, const double *gradient, double *direction) {
    const int count = memory->count;
    const size_t end = (size_t)*memory->total, begin = end - pdec_min(end, PAIRS);
    double shares[PAIRS];
    for (int i = 0; i < count; i++)
        direction[i] = -gradient[i];
    for (size_t p = end; p-- > begin;) {
        shares[p % PAIRS] = dot(count, pair_at(memory, memory->moves, p), direction) / memory->curvatures[p % PAIRS];
        cblas_daxpy(count, -shares[p % PAIRS], pair_at(memory, memory->turns, p), 1, direction, 1);
    }
    const double *turn = end ? pair_at(memory, memory->turns, end - 1) : gradient;
    const double square = dot(count, turn, turn);
    cblas_dscal(count, end ? memory->curvatures[(end - 1) % PAIRS] / square : 1 / fmax(1, sqrt(square)), direction, 1);
    for (size_t p = begin; p < end; p++) {
        const double back = dot(count, pair_at(memory, memory->turns, p), direction) / memory->curvatures[p % PAIRS];
        cblas_daxpy(count, shares[p % PAIRS] - back, pair_at(memory, memory->moves, p), 1, direction, 1);
    }
}

static double try_length(const PdecMove *move, const double *start, const double *direction, double length) {
    for (size_t i = 0; i < move->count; i++)
        move->weights[i] = start[i] + length * direction[i];
    return move->evaluate(move->context);
}

/* Doubles, then bisects. Where no length lowers the loss, it returns to the start. */
static bool search_line(const PdecMove *move, const double *start, const double *direction, double length) {
    const double slope = dot((int)move->count, move->gradient, direction);
    double low = 0, high = INFINITY;
    for (size_t trial = 0; trial < MOST_TRIALS && slope < 0; trial++) {
        const double loss = try_length(move, start, direction, length);
        const double new_slope = dot((int)move->count, move->gradient, direction);
        if (!(loss < move->loss + enough_decrease * length * slope && isfinite(new_slope)))
            high = length;
        else if (new_slope < enough_flattening * slope)
            low = length;
        else
            return true;
        length = isfinite(high) ? (low + high) / 2 : 2 * length;
    }
    if (slope < 0)
        try_length(move, start, direction, low);
    return low > 0;
}

/* Turns `start` and `gradient` into the changes since, and keeps them if they show positive curvature. */
static void remember(const Memory *memory, const PdecMove *move, double *start, double *gradient) {
    for (size_t i = 0; i < move->count; i++) {
        start[i] = move->weights[i] - start[i];
        gradient[i] = move->gradient[i] - gradient[i];
    }
    const double curvature = dot(memory->count, start, gradient);
    if (!(curvature > 1e-12 * sqrt(dot(memory->count, start, start) * dot(memory->count, gradient, gradient))))
        return;
    const size_t pair = (size_t)(*memory->total)++;
    memcpy(pair_at(memory, memory->moves, pair), start, move->count * sizeof(double));
    memcpy(pair_at(memory, memory->turns, pair), gradient, move->count * sizeof(double));
    memory->curvatures[pair % PAIRS] = curvature;
}

bool pdec_lbfgs_move(const PdecMove *move) {
    const size_t count = move->count;
    const Memory memory = {.count = (int)count,
                           .moves = pdec_state_array(move->state, "lbfgs.moves", PAIRS * count),
                           .turns = pdec_state_array(move->state, "lbfgs.turns", PAIRS * count),
                           .curvatures = pdec_state_array(move->state, "lbfgs.curvatures", PAIRS),
                           .total = pdec_state_array(move->state, "lbfgs.total", 1)};
    double *start = PDEC_NEW(double, 3 * count), *gradient = start + count, *direction = gradient + count;
    memcpy(start, move->weights, count * sizeof(double));
    memcpy(gradient, move->gradient, count * sizeof(double));
    find_direction(&memory, gradient, direction);
    bool has_moved = search_line(move, start, direction, *memory.total > 0 ? 1 : move->rate);
    if (!has_moved && *memory.total > 0) {
        *memory.total = 0;
        find_direction(&memory, gradient, direction);
        has_moved = search_line(move, start, direction, move->rate);
    }
    if (has_moved)
        remember(&memory, move, start, gradient);
    free(start);
    return has_moved;
}
