/* A small random network serves as a probe. With its heads at zero every output is a constant, and what is left of a
 * term is its *forcing*. A term's *response* to an output is how it changes when that output starts to vary by 1 over
 * the box. Forcing over response is then a size for the output, in its own units. Outputs that nothing forces, such as
 * a pressure, take their size from the terms that tie them to others. */
#include "train/units.h"

#include "base/memory.h"
#include "base/random.h"
#include "network/shape.h"
#include "train/terms.h"

#include <stdlib.h>
#include <string.h>

enum {
    PROBE_POINTS = 256,
    NEWTON_STEPS = 3,
    BALANCE_STEPS = 60
};

/* A forcing this far below an output's offset is rounding. */
constexpr double wide_rounding = 1e-13;

/* Likewise a response to a constant this far below that to a varying output: in f32, and where a quadrature's error is
 * all that is left of it, as in u(0) - integral(u over domain). */
constexpr double narrow_rounding = 1e-6;
constexpr double quadrature_error = 1e-4;

/* The least share of what its ties to other outputs ask for that an output's scale is given. */
constexpr double least_lift = 0.3;

/* Means over the points at which a component and its change are finite. */
typedef struct {
    const PdecTerm *term;
    const bool *reads; /* for each output */
    bool is_inequality;
    bool is_condition; /* data, or on a place of lower dimension than the equations' */
    double value_square, product, change_square;
    double least_change_square, noise_square;
} Component;

typedef struct {
    const PdecTraining *training;
    const PdecProgram *program;
    PdecModel *random; /* the heads that outputs vary by */
    PdecModel *model;  /* those heads for the outputs that vary so far, and the scalings found */
    PdecModel *direction;
    PdecBatch **batches;
    Component *components;
    size_t component_count;
    bool *is_known; /* for each output */
} Probe;

static bool is_probed(const PdecTerm *term) {
    return term->kind != PDEC_REFERENCE && term->kind != PDEC_MINIMIZE;
}

static void list_components(Probe *probe) {
    const PdecProgram *program = probe->program;
    size_t count = 0, dimension = 0;
    for (size_t t = 0; t < program->term_count; t++) {
        count += program->terms[t].component_count;
        if (probe->training->sources[t])
            dimension = pdec_max(dimension, pdec_source_extent(probe->training->sources[t]).dimension);
    }
    probe->components = PDEC_NEW(Component, count);
    for (size_t t = 0; t < program->term_count; t++) {
        const PdecTerm *term = &program->terms[t];
        if (!is_probed(term))
            continue;
        const PdecSource *source = probe->training->sources[t];
        probe->batches[t] = pdec_source_draw(source, (PdecDraw){.key = t, .count = PROBE_POINTS});
        for (size_t c = 0; c < term->component_count; c++)
            probe->components[probe->component_count++] = (Component){
                .term = term,
                .reads = program->kernels[term->kernel].reads_output + c * program->output_total,
                .is_inequality = term->is_inequality[c],
                .is_condition = term->kind == PDEC_DATA || pdec_source_extent(source).dimension < dimension};
    }
}

/* The probe does not depend on the seed: a problem has one set of units. */
static Probe probe_create(const PdecTraining *training) {
    const PdecProgram *program = training->instance->program;
    Probe probe = {.training = training, .program = program};
    probe.random = pdec_shape_probe(program);
    probe.model = pdec_model_copy(probe.random);
    probe.direction = pdec_model_copy(probe.random);
    for (size_t o = 0; o < program->output_total; o++)
        pdec_shape_scale_head(probe.model, o, 0);
    probe.batches = PDEC_NEW(PdecBatch *, program->term_count);
    probe.is_known = PDEC_NEW(bool, program->output_total);
    list_components(&probe);
    return probe;
}

static void probe_destroy(Probe *probe) {
    for (size_t t = 0; t < probe->program->term_count; t++)
        if (probe->batches[t])
            pdec_batch_destroy(probe->batches[t]);
    pdec_model_destroy(probe->random);
    pdec_model_destroy(probe->model);
    pdec_model_destroy(probe->direction);
    free(probe->batches);
    free(probe->components);
    free(probe->is_known);
}

static void summarise(Component *component, const double *values, const double *changes, size_t count) {
    component->value_square = component->product = component->change_square = 0;
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(values[i]) || !isfinite(changes[i]))
            continue;
        const double value = component->is_inequality ? fmax(values[i], 0) : values[i];
        component->value_square += value * value / (double)count;
        component->product += value * changes[i] / (double)count;
        component->change_square += changes[i] * changes[i] / (double)count;
    }
}

/* Measures every component, and its change along the probe's direction. */
static void measure(Probe *probe) {
    PdecEngine *engine = probe->training->engine;
    pdec_engine_load(engine, probe->model);
    Component *component = probe->components;
    for (size_t t = 0; t < probe->program->term_count; t++) {
        const PdecBatch *batch = probe->batches[t];
        if (!batch)
            continue;
        const size_t rows = probe->program->terms[t].component_count;
        double *values = PDEC_NEW(double, rows * batch->stride), *changes = PDEC_NEW(double, rows * batch->stride);
        pdec_engine_values(engine, batch, values);
        pdec_engine_jv(engine, batch, (PdecRows){.count = batch->count, .rows = rows}, probe->direction->weights,
                       changes);
        for (size_t c = 0; c < rows; c++)
            summarise(component++, values + c * batch->stride, changes + c * batch->count, batch->count);
        free(values);
        free(changes);
    }
}

/* Gives one output of `model` the random head, or with `is_constant` a head that is 1 everywhere. */
static void set_head(const Probe *probe, PdecModel *model, size_t output, bool is_constant) {
    for (size_t l = 0; l < model->layer_count; l++) {
        const PdecLayer *layer = &model->layers[l];
        const size_t first = probe->program->networks[layer->network].first_output;
        if (layer->activation != PDEC_HEAD || output < first || output >= first + layer->outputs)
            continue;
        for (size_t i = 0; i <= layer->inputs; i++) {
            const size_t at = layer->offset + i * layer->outputs + output - first;
            model->weights[at] = is_constant ? i == layer->inputs : probe->random->weights[at];
        }
    }
}

static void clear_direction(Probe *probe) {
    memset(probe->direction->weights, 0, probe->direction->weight_count * sizeof(double));
}

static void measure_output(Probe *probe, size_t output, bool is_constant) {
    clear_direction(probe);
    set_head(probe, probe->direction, output, is_constant);
    measure(probe);
}

/* Whether a component responds to the output, and reads no other that is still to be found. */
static bool decides(const Probe *probe, const Component *component, size_t output) {
    for (size_t o = 0; o < probe->program->output_total; o++)
        if (o != output && component->reads[o] && !probe->is_known[o])
            return false;
    return component->change_square > component->noise_square;
}

static void measure_noise(Probe *probe, size_t output) {
    const double rounding = probe->program->precision == PDEC_F32 ? narrow_rounding : wide_rounding;
    measure_output(probe, output, false);
    for (Component *c = probe->components; c < probe->components + probe->component_count; c++) {
        const double share = pdec_kernel_integrates(probe->program, c->term->kernel) ? quadrature_error : rounding;
        c->noise_square = share * share * c->change_square;
    }
}

/* The constant that best meets the conditions, or else the equations, each counted alike. */
static bool fit_offset(Probe *probe, size_t output, bool from_conditions) {
    measure_noise(probe, output);
    for (size_t step = 0; step < NEWTON_STEPS; step++) {
        measure_output(probe, output, true);
        double sum = 0, count = 0;
        for (const Component *c = probe->components; c < probe->components + probe->component_count; c++)
            if (!c->is_inequality && c->is_condition == from_conditions && decides(probe, c, output)) {
                sum -= c->product / c->change_square;
                count++;
            }
        if (count == 0)
            return step > 0;
        probe->model->outputs[output].offset += sum / count;
        /* Newton's method on a whole nonlinear equation may run anywhere. */
        if (!from_conditions)
            break;
    }
    return true;
}

static bool fit_offsets(Probe *probe, bool from_conditions) {
    bool found = false;
    for (size_t o = 0; o < probe->program->output_total; o++)
        if (!probe->is_known[o] && fit_offset(probe, o, from_conditions))
            found = probe->is_known[o] = true;
    return found;
}

/* The sizes that the components ask of what was measured last. */
typedef struct {
    double largest_own; /* among those that read one output alone */
    double log_sum, count;
    double shared_log_sum, shared_count; /* among the others */
    double largest_condition;
} Demands;

static Demands demands(const Probe *probe, double negligible) {
    Demands found = {};
    for (const Component *c = probe->components; c < probe->components + probe->component_count; c++) {
        const double size = sqrt(c->value_square / c->change_square);
        if (!isfinite(size) || size <= negligible)
            continue;
        size_t read = 0;
        for (size_t o = 0; o < probe->program->output_total; o++)
            read += c->reads[o];
        if (read == 1)
            found.largest_own = fmax(found.largest_own, size);
        else {
            found.shared_log_sum += log(size);
            found.shared_count++;
        }
        if (c->is_condition)
            found.largest_condition = fmax(found.largest_condition, size);
        found.log_sum += log(size);
        found.count++;
    }
    return found;
}

static double typical(Demands asked) {
    return asked.count > 0 ? exp(asked.log_sum / asked.count) : 0;
}

/* In units of the output's present scale. */
static Demands output_demands(Probe *probe, size_t output) {
    const PdecScaling scaling = probe->model->outputs[output];
    Component *const end = probe->components + probe->component_count;
    measure_output(probe, output, true);
    for (Component *c = probe->components; c < end; c++)
        c->least_change_square = c->is_condition ? c->change_square : 0;
    measure_output(probe, output, false);
    /* The probe may happen to be small on one face. A condition on values responds as it does to a constant. */
    for (Component *c = probe->components; c < end; c++)
        c->change_square = fmax(c->change_square, c->least_change_square);
    return demands(probe, wide_rounding * fabs(scaling.offset) / scaling.scale);
}

/* Finds scales for all outputs that can have one now, and only then lets them vary, so that their order is no matter.
 */
static bool find_scales(Probe *probe, bool from_own) {
    const size_t total = probe->program->output_total;
    double *scales = PDEC_NEW(double, total);
    for (size_t o = 0; o < total; o++) {
        if (probe->is_known[o])
            continue;
        const Demands asked = output_demands(probe, o);
        scales[o] = from_own ? asked.largest_own : fmax(typical(asked), asked.largest_condition);
    }
    bool found = false;
    for (size_t o = 0; o < total; o++)
        if (scales[o] > 0) {
            probe->model->outputs[o].scale = scales[o];
            set_head(probe, probe->model, o, false);
            found = probe->is_known[o] = true;
        }
    free(scales);
    return found;
}

/* Where the terms are flat at a constant, as |grad u|^2 = 1 is, the output varies, and its scale moves until the
 * forcing and the response are alike. If nothing forces it, the offset is the only size that there is. */
static void balance_scale(Probe *probe, size_t output) {
    PdecScaling *scaling = &probe->model->outputs[output];
    measure_output(probe, output, false);
    size_t forced = 0;
    while (forced < probe->component_count &&
           !(probe->components[forced].reads[output] && probe->components[forced].value_square > 0 &&
             probe->components[forced].change_square == 0))
        forced++;
    const double forcing = forced < probe->component_count ? probe->components[forced].value_square : 0;
    scaling->scale = scaling->offset != 0 ? fabs(scaling->offset) : 1;
    set_head(probe, probe->model, output, false);
    for (size_t step = 0; forcing > 0 && step < BALANCE_STEPS; step++) {
        measure(probe);
        const double ratio = forcing / probe->components[forced].change_square;
        if (!isfinite(ratio) || fabs(log(ratio)) < 0.1)
            break;
        scaling->scale *= pow(ratio, 0.125);
    }
}

/* An output whose own conditions are next to zero, as sin(pi) is, still has to answer to the others. */
static void lift_scale(Probe *probe, size_t output) {
    pdec_shape_scale_head(probe->model, output, 0);
    const Demands asked = output_demands(probe, output);
    if (asked.shared_count > 0)
        probe->model->outputs[output].scale *= fmax(1, least_lift * exp(asked.shared_log_sum / asked.shared_count));
    set_head(probe, probe->model, output, false);
}

static void find_outputs(Probe *probe) {
    const size_t total = probe->program->output_total;
    while (fit_offsets(probe, true) || fit_offsets(probe, false))
        continue;
    memset(probe->is_known, 0, total * sizeof(bool));
    find_scales(probe, true);
    while (find_scales(probe, false))
        continue;
    for (size_t o = 0; o < total; o++)
        if (!probe->is_known[o])
            balance_scale(probe, o);
    for (size_t o = 0; total > 1 && o < total; o++)
        lift_scale(probe, o);
}

/* A guess is its own scale. The components of a vector that starts at zero share the least that any is asked for. */
static void find_unknown(Probe *probe, const PdecUnknown *unknown) {
    PdecScaling *scalings = probe->model->unknowns + unknown->first;
    double least = INFINITY;
    for (size_t i = 0; i < unknown->size; i++) {
        if (scalings[i].offset != 0)
            continue;
        clear_direction(probe);
        probe->direction->weights[unknown->first + i] = 1;
        measure(probe);
        const Demands asked = demands(probe, 0);
        if (asked.count > 0)
            least = fmin(least, typical(asked));
    }
    if (unknown->low != PDEC_NONE && unknown->high != PDEC_NONE) {
        const PdecInstance *instance = probe->training->instance;
        least = fmin(least, pdec_scalar(instance, unknown->high) - pdec_scalar(instance, unknown->low));
    }
    for (size_t i = 0; i < unknown->size; i++)
        if (scalings[i].offset == 0 && isfinite(least) && least > 0)
            scalings[i].scale = least;
}

void pdec_units_find(const PdecTraining *training, PdecModel *model) {
    const PdecProgram *program = model->program;
    Probe probe = probe_create(training);
    for (const PdecUnknown *unknown = program->unknowns; unknown < program->unknowns + program->unknown_count;
         unknown++)
        for (size_t i = 0; i < unknown->size; i++) {
            const double guess = pdec_scalar(training->instance, unknown->guesses[i]);
            probe.model->unknowns[unknown->first + i] = (PdecScaling){guess, guess != 0 ? fabs(guess) : 1};
        }
    find_outputs(&probe);
    for (size_t u = 0; u < program->unknown_count; u++)
        find_unknown(&probe, &program->unknowns[u]);
    pdec_model_copy_scalings(model, probe.model);
    probe_destroy(&probe);
}
