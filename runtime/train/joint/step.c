#include "train/joint/step.h"

#include "base/memory.h"
#include "train/joint/mixing.h"
#include "train/start.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_ATTEMPTS = 12
};

/* Each component's rows have a Gram matrix of trace 1, so dampings are pure numbers. */
constexpr double MIN_DAMPING = 1e-24;
constexpr double BLUNT_DAMPING = 1e-16;
constexpr double MAX_DAMPING = 1e6;

/* The damping falls after a step that brings most of the gain that was promised, and rises after one that brings
 * little. */
constexpr double MOST_OF_GAIN = 0.8;
constexpr double LITTLE_OF_GAIN = 0.4;
constexpr double DAMPING_FALL = 3;
constexpr double DAMPING_NUDGE = 1.5;
constexpr double DAMPING_RISE = 2.5;

/* The share of the promised gain by which a correction must change the merit for another to be tried. */
constexpr double WORTHWHILE = 0.03;

constexpr double OFFSET_MOBILITY = 300;
constexpr double MOMENTUM = 0.9;

constexpr double GIGABYTE = 0x1p30;
constexpr double MAX_GIGABYTES = 4;

typedef struct {
    const PdecTraining *training;
    PdecSystem *system;
    PdecNormal *normal;
    PdecStepOptions options;
    const PdecModel *start;
    PdecModel *trial;
    size_t count;   /* of parameters */
    double *linear; /* the gradient of the merit's linear part */
    double *mobility;
    double *gradient;     /* scratch */
    double *correction;   /* scratch */
    double *residuals;    /* scratch */
    double *trial_values; /* of the system */
    double *weights;      /* the best so far, with their values and merit */
    double *values;
    double merit;
    double momentum;
    PdecMixing mixing;
} Step;

static double evaluate(const Step *step, const PdecModel *model, double *values) {
    pdec_engine_load(step->training->engine, model);
    double merit = pdec_system_evaluate(step->system, values);
    for (size_t p = 0; step->options.anchor && p < step->count; p++)
        merit += step->options.pull * pow(model->weights[p] - step->options.anchor[p], 2) / 2;
    return merit;
}

/* How far momentum alone would move a weight. */
static double coasting(const Step *step, size_t p) {
    return step->momentum > 0 ? step->momentum * step->options.velocity[p] : 0;
}

/* The damping's force against that move of a weight. */
static double resistance(const Step *step, size_t p, double move, double damping) {
    return step->mobility[p] > 0 ? damping * (move - coasting(step, p)) / pow(step->mobility[p], 2) : 0;
}

/* Moves the trial to the least of the damped model that has the start's Jacobian and the trial's own residuals. */
static void correct(Step *step, const double *values, double damping) {
    double *weights = step->trial->weights;
    for (size_t p = 0; p < step->count; p++) {
        step->gradient[p] = step->linear[p] + resistance(step, p, weights[p] - step->start->weights[p], damping);
        if (step->options.anchor)
            step->gradient[p] += step->options.pull * (weights[p] - step->options.anchor[p]);
    }
    pdec_system_residuals(step->system, values, step->residuals);
    pdec_engine_load(step->training->engine, step->start);
    pdec_normal_solve(step->normal, step->residuals, step->gradient, step->correction);
    for (size_t p = 0; p < step->count; p++)
        weights[p] += step->options.rate * step->correction[p];
}

/* By how much the linearised merit falls along the first correction. */
static double promised_gain(const Step *step, double damping) {
    double gain = 0;
    for (size_t p = 0; p < step->count; p++) {
        const double move = step->correction[p];
        gain += move * (resistance(step, p, move - coasting(step, p), damping) - step->gradient[p]);
    }
    return gain * step->options.rate * (1 - step->options.rate / 2);
}

static double try_trial(Step *step) {
    pdec_clamp_unknowns(step->training->instance, step->trial);
    const double merit = evaluate(step, step->trial, step->trial_values);
    if (merit < step->merit) {
        step->merit = merit;
        memcpy(step->weights, step->trial->weights, step->count * sizeof(double));
        memcpy(step->values, step->trial_values, step->system->slot_count * sizeof(double));
    }
    return merit;
}

static bool factor(const Step *step, double damping) {
    const bool is_blunt = step->options.may_sharpen && damping < BLUNT_DAMPING;
    if (!is_blunt && pdec_normal_factor(step->normal, damping))
        return true;
    pdec_engine_load(step->training->engine, step->start);
    const bool has_changed = step->options.may_sharpen && pdec_normal_sharpen(step->normal);
    return (has_changed || is_blunt) && pdec_normal_factor(step->normal, damping);
}

/* Corrects for as long as that pays. Returns the share of the promised gain that was made: 0 where no trial beat the
 * start. The first trial is often a million times worse than the start, and the fifth as good as promised. */
static double attempt(Step *step, double damping) {
    if (!factor(step, damping + step->options.pull))
        return 0;
    const double start = step->merit;
    memcpy(step->trial->weights, step->start->weights, step->count * sizeof(double));
    correct(step, step->values, damping);
    const double promised = promised_gain(step, damping);
    double last = try_trial(step);
    step->mixing.count = 0;
    while (step->options.rate == 1 && isfinite(last) && step->mixing.count < PDEC_MIXING_DEPTH) {
        correct(step, step->trial_values, damping);
        pdec_mixing_add(&step->mixing, step->trial->weights, step->correction, step->gradient);
        const double merit = try_trial(step);
        const bool diverges = step->mixing.count > 1 && merit > fmax(last, start);
        if (diverges || fmin(fabs(last - merit), promised - (start - merit)) <= WORTHWHILE * promised)
            break;
        last = merit;
    }
    return step->merit < start ? (start - step->merit) / fmax(promised, start - step->merit) : 0;
}

/* An unknown is held while it is at a bound and the merit falls beyond it. */
static void hold_unknowns(Step *step) {
    const PdecInstance *instance = step->training->instance;
    const size_t total = instance->program->unknown_total;
    memcpy(step->gradient, step->linear, step->count * sizeof(double));
    pdec_system_residuals(step->system, step->values, step->residuals);
    pdec_system_add_transposed(step->system, step->residuals, step->gradient);
    const double nudge = 1e-9;
    for (size_t u = 0; u < total; u++)
        step->trial->weights[u] -= copysign(nudge, step->gradient[u]);
    pdec_clamp_unknowns(instance, step->trial);
    for (size_t u = 0; u < total; u++)
        step->mobility[u] = fabs(step->trial->weights[u] - step->start->weights[u]) > nudge / 2;
}

/* A network that is tied to another may lie many of its own scales from its first offset, as a good conductor on a poor
 * one does. Its hidden units must not be bent to make up that constant. */
static void free_offsets(Step *step) {
    for (const PdecLayer *layer = step->start->layers; layer < step->start->layers + step->start->layer_count; layer++)
        for (size_t o = 0; layer->activation == PDEC_HEAD && !layer->is_frozen && o < layer->outputs; o++)
            step->mobility[layer->offset + layer->inputs * layer->outputs + o] = OFFSET_MOBILITY;
}

/* The solution of an ordinary differential equation may outgrow its scale many times within one stride. Its head then
 * moves in proportion to its size. Elsewhere that only lets large weights breed larger ones. */
static void free_heads(Step *step) {
    for (const PdecLayer *layer = step->start->layers; layer < step->start->layers + step->start->layer_count; layer++)
        for (size_t o = 0; layer->activation == PDEC_HEAD && !layer->is_frozen && o < layer->outputs; o++) {
            double square = 0;
            for (size_t i = 0; i <= layer->inputs; i++)
                square += pow(step->start->weights[layer->offset + i * layer->outputs + o], 2);
            for (size_t i = 0; i <= layer->inputs; i++)
                step->mobility[layer->offset + i * layer->outputs + o] = fmax(1, sqrt(square));
        }
}

static void set_mobility(Step *step) {
    const PdecProgram *program = step->start->program;
    for (size_t p = 0; p < step->count; p++)
        step->mobility[p] = 1;
    if (program->unknown_total)
        hold_unknowns(step);
    if (program->coordinate_count == 1 && !step->options.anchor)
        free_heads(step);
    if (program->network_count > 1 && !step->options.anchor)
        free_offsets(step);
}

static PdecStepResult search(Step *step, double *damping) {
    step->merit = evaluate(step, step->start, step->values);
    if (!isfinite(step->merit))
        return PDEC_STEP_NOT_FINITE;
    pdec_system_linearise(step->system, step->values);
    pdec_system_add_linear(step->system, step->linear);
    set_mobility(step);
    pdec_normal_form(step->normal, step->system, step->count, step->mobility);
    double trying = *damping;
    for (size_t k = 0; k < MAX_ATTEMPTS && trying <= MAX_DAMPING; k++) {
        step->momentum = k == 0 && step->options.velocity ? MOMENTUM : 0;
        const double share = attempt(step, trying);
        if (share > 0) {
            trying *= share > MOST_OF_GAIN ? 1 / DAMPING_FALL : share < LITTLE_OF_GAIN ? DAMPING_NUDGE : 1;
            *damping = fmax(trying, MIN_DAMPING);
            return PDEC_STEP_TAKEN;
        }
        trying *= DAMPING_RISE * (double)(k + 1);
    }
    return PDEC_STEP_STUCK;
}

PdecStepResult pdec_step_take(const PdecTraining *training, PdecSystem *system, PdecNormal *normal,
                              PdecStepOptions options, double *damping, double *values) {
    PdecModel *model = training->model;
    const size_t count = model->parameter_count;
    double *vectors = PDEC_NEW(double, 5 * count + system->slot_count);
    Step step = {.training = training,
                 .system = system,
                 .normal = normal,
                 .options = options,
                 .start = model,
                 .trial = pdec_model_copy(model),
                 .count = count,
                 .linear = vectors,
                 .gradient = vectors + count,
                 .correction = vectors + 2 * count,
                 .weights = vectors + 3 * count,
                 .mobility = vectors + 4 * count,
                 .residuals = vectors + 5 * count,
                 .trial_values = PDEC_NEW(double, system->slot_count),
                 .mixing = pdec_mixing_create(count)};
    step.values = values;
    const PdecStepResult result = search(&step, damping);
    for (size_t p = 0; options.velocity && p < count; p++)
        options.velocity[p] = result == PDEC_STEP_TAKEN ? step.weights[p] - model->weights[p] : 0;
    if (result == PDEC_STEP_TAKEN)
        memcpy(model->weights, step.weights, count * sizeof(double));
    pdec_engine_load(training->engine, model);
    pdec_model_destroy(step.trial);
    pdec_mixing_destroy(&step.mixing);
    free(step.trial_values);
    free(vectors);
    return result;
}

bool pdec_step_fits(const PdecProgram *program, size_t rows, size_t parameters, PdecDiagnostics *diagnostics) {
    const double gigabytes = pdec_normal_bytes(rows, parameters) / GIGABYTE;
    if (gigabytes <= MAX_GIGABYTES)
        return true;
    const PdecMessage message = {.file = pdec_program_text(program),
                                 .span = program->network_count ? program->networks[0].span : program->unknowns[0].span,
                                 .help = "use a smaller network or `batch`, or a first-order method such as `dual`"};
    pdec_report(diagnostics, message, "a Gauss-Newton step on %zu weights needs more than the limit of %.0f GiB",
                parameters, MAX_GIGABYTES);
    return false;
}

void pdec_step_report(const PdecTraining *training, const PdecSystem *system, const double *values,
                      PdecStepReport *report) {
    const PdecProgram *program = training->instance->program;
    report->loss = 0;
    for (size_t t = 0; t < program->term_count; t++)
        report->rms[t] = report->multipliers[t] = NAN;
    for (const PdecBlock *block = system->blocks; block < system->blocks + system->block_count; block++) {
        if (block->term == PDEC_NONE)
            continue;
        const PdecBatch *batch = block->batch;
        double sum = 0;
        for (size_t i = 0; block->kind == PDEC_INTEGRAND && i < batch->count; i++)
            sum += batch->weights[i] * values[block->first + i];
        for (size_t c = 0; block->kind == PDEC_RESIDUALS && c < block->rows; c++)
            for (size_t i = 0, s = block->first + c * batch->stride; i < batch->count; i++, s++) {
                const double violation = program->terms[block->term].is_inequality[c] ? fmax(values[s], 0) : values[s];
                sum += batch->weights[i] * violation * violation;
                report->loss += pow(system->weights[s] * violation, 2);
            }
        if (block->kind == PDEC_INTEGRAND)
            report->rms[block->term] = sum * pdec_source_extent(training->sources[block->term]).measure;
        else if (block->kind == PDEC_RESIDUALS)
            report->rms[block->term] = sqrt(sum / (double)block->rows);
    }
}
