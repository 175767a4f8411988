#include "train/start.h"

#include "base/random.h"
#include "network/shape.h"
#include "train/units.h"

/* A step of a first-order method costs little and gains little, and such methods do better with weights to spare. A
 * Gauss-Newton step costs the cube of their number. */
enum {
    FIRST_ORDER_WEIGHTS = 3400,
    SECOND_ORDER_WEIGHTS = 250
};

void pdec_start_model(PdecTraining *training, const PdecSettings *settings) {
    const PdecProgram *program = training->instance->program;
    const bool is_second_order =
        settings->method == PDEC_PROJECT || (settings->method == PDEC_TANABE && settings->mode == PDEC_JOINT);
    const PdecStyle style = {.depth = is_second_order ? 2 : 4, .gain = 1.5, .head = 0.3};
    training->model = pdec_shape_create(program, style, is_second_order ? SECOND_ORDER_WEIGHTS : FIRST_ORDER_WEIGHTS,
                                        pdec_key(training->key, PDEC_NONE));
    pdec_units_find(training, training->model);
    pdec_clamp_unknowns(training->instance, training->model);
    pdec_engine_load(training->engine, training->model);
}

/* The trained value at a bound, on the inner side of it whatever the rounding. */
static void move_to_bound(PdecModel *model, size_t index, double bound, double inward) {
    const PdecScaling scaling = model->unknowns[index];
    model->weights[index] = (bound - scaling.offset) / scaling.scale;
    double nudge = 0x1p-53 * (fabs(bound) + fabs(scaling.offset)) / scaling.scale;
    while ((pdec_model_unknown(model, index) - bound) * inward < 0) {
        model->weights[index] += inward * nudge;
        nudge *= 2;
    }
}

void pdec_clamp_unknowns(const PdecInstance *instance, PdecModel *model) {
    const PdecProgram *program = instance->program;
    for (const PdecUnknown *unknown = program->unknowns; unknown < program->unknowns + program->unknown_count;
         unknown++)
        for (size_t i = unknown->first; i < unknown->first + unknown->size; i++) {
            if (unknown->low != PDEC_NONE && pdec_model_unknown(model, i) < pdec_scalar(instance, unknown->low))
                move_to_bound(model, i, pdec_scalar(instance, unknown->low), 1);
            if (unknown->high != PDEC_NONE && pdec_model_unknown(model, i) > pdec_scalar(instance, unknown->high))
                move_to_bound(model, i, pdec_scalar(instance, unknown->high), -1);
        }
}

void pdec_training_replace_model(PdecTraining *training, PdecModel *model) {
    pdec_model_destroy(training->model);
    training->model = model;
    pdec_engine_load(training->engine, model);
}
