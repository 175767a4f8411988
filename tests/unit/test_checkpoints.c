/* What outlasts a process: checkpoints, the history and the model file. */
#include "base/memory.h"
#include "run/manifest.h"
#include "run/model_file.h"
#include "suite.h"
#include "train/state.h"
#include "trial.h"

#include <stdlib.h>
#include <string.h>

static const char stages[] = "space x in [0, 1]\nnetwork u(x) = mlp(layers = [5, 4])\nunknown k = 1 in [0, 3]\n"
                             "equation u_x = k*u\nconstraint u >= 1\ndata u = exp(x)\n"
                             "train dual(steps = 3, batch = 20)\n"
                             "train dual(steps = 3, augmented = true, optimizer = lbfgs, batch = 20)\n"
                             "train tanabe(steps = 3, mode = reduced, batch = 20)\n"
                             "train tanabe(steps = 3, mode = pointwise, batch = 20)\n"
                             "train penalty(steps = 3, optimizer = lbfgs)\n";

static bool have_same_bits(const PdecModel *a, const PdecModel *b) {
    return a->weight_count == b->weight_count &&
           !memcmp((const void *)a->weights, (const void *)b->weights, a->weight_count * sizeof(double));
}

typedef struct {
    PdecState *states[20];
    size_t count;
} Shelf;

static bool shelve(void *context, const PdecSession *session, const PdecModel *) {
    Shelf *shelf = context;
    PdecState *copy = shelf->states[shelf->count++] = pdec_state_create();
    size_t count = 0;
    const PdecArray *arrays = pdec_state_arrays(session->training.state, &count);
    for (const PdecArray *array = arrays; array < arrays + count; array++)
        memcpy(pdec_state_array(copy, array->name, array->length), array->values, array->length * sizeof(double));
    return true;
}

static void every_checkpoint_resumes_to_the_same_bits(void) {
    Trial trial = trial_create(stages);
    pdec_train(trial.session, &trial.schedule, &(PdecObserver){}, &trial.diagnostics);
    PdecModel *unbroken = pdec_model_copy(trial.training->model);
    Shelf shelf = {};
    trial_restart(&trial);
    pdec_train(trial.session, &trial.schedule, &(PdecObserver){.context = &shelf, .checkpoint = shelve},
               &trial.diagnostics);
    CU_ASSERT(have_same_bits(trial.training->model, unbroken));
    CU_ASSERT_EQUAL(shelf.count, 16);
    for (size_t s = 0; s < shelf.count; s++) {
        trial_restart(&trial);
        CU_ASSERT_FATAL(pdec_session_restore(trial.session, shelf.states[s]));
        pdec_train(trial.session, &trial.schedule, &(PdecObserver){}, &trial.diagnostics);
        CU_ASSERT(have_same_bits(trial.training->model, unbroken));
        CU_ASSERT_EQUAL(trial.session->history.count, 15);
    }
    pdec_model_destroy(unbroken);
    trial_destroy(&trial);
}

static void long_history_is_thinned_evenly(void) {
    const PdecProgram program = {};
    PdecHistory history = pdec_history_create(&program);
    double none = 0;
    for (size_t step = 1; step <= 20002; step++)
        pdec_history_add(&history, step, 0, 0, &(PdecStepReport){0, &none, &none}, &(PdecModel){.program = &program});
    CU_ASSERT_EQUAL_FATAL(history.count, 2502);
    for (size_t row = 0; row + 1 < history.count; row++)
        ASSERT_NEAR(history.rows[row * history.width], (double)(1 + 8 * row), 0);
    ASSERT_NEAR(history.rows[(history.count - 1) * history.width], 20002, 0);
    pdec_history_destroy(&history);
}

static void model_file_is_read_whole_or_refused(void) {
    Trial trial = trial_create(
        "space x in [0, 1]\nparameter a in [1, 2]\nunknown k = [1, 2]\n"
        "network [u, v](x, a) = mlp(layers = [2], gates = [a])\nnetwork w(x) = mlp(layers = [2], fourier = 1)\n"
        "equation [u_x, v, w] = [k[1], k[2], 3]\ntrain penalty\n");
    const PdecModel *model = trial.training->model;
    char *bytes = nullptr;
    size_t size = 0;
    FILE *stream = open_memstream(&bytes, &size);
    pdec_model_write(stream, model);
    fclose(stream);
    PdecDiagnostics silent = {.stream = fopen("/dev/null", "w")};
    PdecModel *read = pdec_model_parse(model->program, "model", bytes, size, &silent);
    CU_ASSERT_FATAL(read && have_same_bits(read, model));
    ASSERT_NEAR(read->outputs[2].scale, model->outputs[2].scale, 0);
    ASSERT_NEAR(pdec_model_unknown(read, 1), 2, 1e-15);
    pdec_model_destroy(read);
    for (size_t at = 0; at < size; at++) {
        CU_ASSERT_PTR_NULL(pdec_model_parse(model->program, "model", bytes, at, &silent));
        bytes[at] ^= 1;
        CU_ASSERT_PTR_NULL(pdec_model_parse(model->program, "model", bytes, size, &silent));
        bytes[at] ^= 1;
    }
    CU_ASSERT_EQUAL(silent.error_count, 2 * size);
    fclose(silent.stream);
    free(bytes);
    trial_destroy(&trial);
}

static void the_hash_is_fnv(void) {
    json_t *hash = pdec_manifest_hash("a", 1);
    CU_ASSERT_STRING_EQUAL(json_string_value(hash), "af63dc4c8601ec8c");
    json_decref(hash);
}

SUITE(TEST(the_hash_is_fnv), TEST(every_checkpoint_resumes_to_the_same_bits), TEST(long_history_is_thinned_evenly),
      TEST(model_file_is_read_whole_or_refused))
