/* What real jobs in programs/test_mpi.py are too small or too sound to reach, with stand-ins for the other ranks. */
#include "base/memory.h"
#include "suite.h"
#include "trial.h"

#include <stdlib.h>

static void shares_cover_the_points_in_whole_vectors(void) {
    static const size_t counts[] = {0, 1, 16, 17, 1000, 1024, 100003};
    for (size_t c = 0; c < PDEC_LENGTH(counts); c++)
        for (size_t ranks = 1; ranks <= 70; ranks += 3) {
            size_t end = 0;
            for (size_t rank = 0; rank < ranks; rank++) {
                const PdecShare share = pdec_ranks_share(&(PdecRanks){.rank = rank, .count = ranks}, counts[c]);
                CU_ASSERT(share.first == end && share.first % PDEC_MAX_LANES == 0);
                CU_ASSERT(share.count <= pdec_round_up(pdec_ceil_divide(counts[c], ranks), PDEC_MAX_LANES));
                end += share.count;
            }
            CU_ASSERT_EQUAL(end, counts[c]);
        }
}

static void sum_with_twin(double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++)
        numbers[i] *= 2;
}

static void a_triangle_of_several_messages_is_summed_once(void) {
    const size_t rows = 1600, columns = 1500, stride = 1520;
    double *matrix = PDEC_NEW(double, (rows * stride));
    for (size_t i = 0; i < rows * stride; i++)
        matrix[i] = (double)i;
    pdec_ranks_sum_lower(&(PdecRanks){.count = 2, .sum = sum_with_twin}, matrix, rows, columns, stride);
    size_t wrong = 0;
    for (size_t i = 0; i < rows * stride; i++)
        wrong += matrix[i] != (double)(i % stride <= i / stride && i % stride < columns ? 2 * i : i);
    CU_ASSERT_EQUAL(wrong, 0);
    free(matrix);
}

/* Another rank has a larger hash, and no later clock or signal. */
static void maximum_with_stray(double *numbers, size_t count) {
    numbers[0] += count == 2;
}

static void gather_nothing(void *, const size_t *) {}

static bool count_checkpoint(void *context, const PdecSession *, const PdecModel *) {
    ++*(size_t *)context;
    return true;
}

static void ranks_that_drift_apart_stop_without_a_checkpoint(void) {
    Trial trial =
        trial_create("time t in [0, 1]\nnetwork u(t)\nequation u_t = u\ninitial u = 1\ntrain penalty(steps = 5)");
    const PdecRanks ranks = {.count = 1, .sum = sum_with_twin, .maximum = maximum_with_stray, .gather = gather_nothing};
    trial.instance->ranks = &ranks;
    size_t checkpoints = 0;
    const PdecObserver observer = {.context = &checkpoints, .checkpoint = count_checkpoint, .interval = 1e9};
    PdecDiagnostics silent = {};
    CU_ASSERT_EQUAL(pdec_train(trial.session, &trial.schedule, &observer, &silent), PDEC_ENDED_IN_ERROR);
    CU_ASSERT(trial.session->steps == 1 && silent.error_count == 1 && checkpoints == 0);
    trial_destroy(&trial);
}

SUITE(TEST(shares_cover_the_points_in_whole_vectors), TEST(a_triangle_of_several_messages_is_summed_once),
      TEST(ranks_that_drift_apart_stop_without_a_checkpoint))
