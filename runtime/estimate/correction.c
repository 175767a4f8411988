#include "estimate/correction.h"

#include "base/memory.h"
#include "base/random.h"

#include <cblas.h>
#include <stdlib.h>
#include <string.h>

enum {
    MULTIPLIER_ROUNDS = 12
};

constexpr uint64_t noise_key = 0x6e6f697365U;

/* Data count for less than constraints, and than other data, by as much as they fit worse. But the closest of them, and
 * then any, must count for enough that the damping does not win. */
constexpr double least_closest_emphasis = 1e-4;
constexpr double least_data_emphasis = 1e-6;

/* Low enough for the multipliers to settle in a few rounds. */
constexpr double objective_emphasis = 1e-4;

static void set_emphasis(const PdecLinear *linear, double *emphasis) {
    const PdecRowGroup *const end = linear->groups + linear->group_count;
    double violation = 0, closest = INFINITY;
    for (const PdecRowGroup *group = linear->groups; group < end; group++) {
        if (group->kind == PDEC_EQUALITY_ROWS)
            violation = hypot(violation, pdec_group_norm(group, linear->residuals));
        if (group->kind == PDEC_DATA_ROWS)
            closest = fmin(closest, pdec_group_norm(group, linear->residuals));
    }
    const double level = fmax(violation, sqrt(least_closest_emphasis) * closest);
    for (const PdecRowGroup *group = linear->groups; group < end; group++) {
        double value = 1;
        if (group->kind >= PDEC_DATA_ROWS)
            value = linear->minimizes
                        ? objective_emphasis
                        : fmax(fmin(pow(level / pdec_group_norm(group, linear->residuals), 2), 1), least_data_emphasis);
        for (size_t i = group->first; i < group->first + group->count; i++)
            emphasis[i] = value;
    }
}

/* An inequality has a row only where it binds. Returns whether that changes any row. */
static bool set_active(const PdecLinear *linear, const double *shifted, double *emphasis) {
    bool is_changed = false;
    for (const PdecRowGroup *group = linear->groups; group < linear->groups + linear->group_count; group++)
        for (size_t i = group->first; group->kind == PDEC_INEQUALITY_ROWS && i < group->first + group->count; i++) {
            is_changed |= emphasis[i] != (shifted[i] > 0);
            emphasis[i] = shifted[i] > 0;
        }
    return is_changed;
}

/* An objective would fall right through an inequality that the model just clears, and come back only slowly. So its
 * closest rows bind at first, and are let go if they pull. */
static void bind_closest(const PdecLinear *linear, double *emphasis) {
    for (const PdecRowGroup *group = linear->groups; group < linear->groups + linear->group_count; group++) {
        double closest = -INFINITY;
        for (size_t i = group->first; i < group->first + group->count; i++)
            closest = fmax(closest, linear->residuals[i]);
        for (size_t i = group->first; group->kind == PDEC_INEQUALITY_ROWS && i < group->first + group->count; i++)
            emphasis[i] = linear->residuals[i] >= closest - 2 * fabs(closest);
    }
}

static void predict(const PdecLinear *linear, const PdecCorrection *correction) {
    pdec_linear_apply(linear, correction->change, correction->left);
    cblas_daxpy((blasint)linear->row_count, 1, linear->residuals, 1, correction->left, 1);
}

/* An objective pulls the constraints off by their multipliers. Shifting their rows by what is left undoes that. */
static bool settle_multipliers(PdecLinear *linear, const PdecCorrection *correction, double *emphasis,
                               const bool *is_held) {
    double *shifts = PDEC_NEW(double, linear->row_count), *shifted = PDEC_NEW(double, linear->row_count);
    double *gradient = PDEC_NEW(double, linear->order);
    cblas_daxpy((blasint)linear->order, objective_emphasis, linear->gradient, 1, gradient, 1);
    bool is_factored = true;
    for (size_t round = 0; round < MULTIPLIER_ROUNDS && is_factored; round++) {
        for (size_t i = 0; i < linear->row_count; i++)
            shifted[i] = linear->residuals[i] + shifts[i];
        pdec_linear_solve(linear, shifted, gradient, correction->change);
        predict(linear, correction);
        for (const PdecRowGroup *group = linear->groups; group < linear->groups + linear->group_count; group++)
            for (size_t i = group->first; group->kind < PDEC_DATA_ROWS && i < group->first + group->count; i++) {
                shifts[i] += correction->left[i];
                shifts[i] = group->kind == PDEC_INEQUALITY_ROWS ? fmax(shifts[i], 0) : shifts[i];
            }
        if (round + 1 < MULTIPLIER_ROUNDS && set_active(linear, shifts, emphasis))
            is_factored = pdec_linear_factor(linear, emphasis, is_held);
    }
    free(gradient);
    free(shifted);
    free(shifts);
    return is_factored;
}

static bool find_change(PdecLinear *linear, const PdecCorrection *correction, const bool *is_held) {
    double *emphasis = PDEC_NEW(double, linear->row_count);
    set_emphasis(linear, emphasis);
    if (linear->minimizes)
        bind_closest(linear, emphasis);
    else
        set_active(linear, linear->residuals, emphasis);
    bool is_found = pdec_linear_factor(linear, emphasis, is_held);
    if (is_found && linear->minimizes)
        is_found = settle_multipliers(linear, correction, emphasis, is_held);
    else if (is_found) {
        pdec_linear_solve(linear, linear->residuals, nullptr, correction->change);
        predict(linear, correction);
    }
    for (const PdecRowGroup *group = linear->groups; group < linear->groups + linear->group_count; group++)
        for (size_t i = group->first; group->kind == PDEC_INEQUALITY_ROWS && i < group->first + group->count; i++)
            correction->left[i] = fmax(correction->left[i], 0);
    if (is_found && is_held)
        is_found = pdec_linear_factor(linear, emphasis, nullptr);
    free(emphasis);
    return is_found && isfinite(cblas_dnrm2((blasint)linear->order, correction->change, 1));
}

static size_t table_size(const PdecLinear *linear, const PdecRowGroup *group) {
    return group->kind == PDEC_DATA_ROWS ? pdec_source_extent(linear->training->sources[group->term]).size : 0;
}

/* Each row takes part in one draw, with a random sign. So few rows are summed exactly. */
static void draw_rows(const PdecLinear *linear, const double *sizes, size_t draw, double *rows) {
    for (size_t i = 0; i < linear->row_count; i++)
        rows[i] = i % PDEC_NOISE_DRAWS != draw ? 0 : pdec_key(noise_key, i) % 2 ? sizes[i] : -sizes[i];
}

static double *draw_changes(const PdecLinear *linear, const double *sizes) {
    if (!(cblas_dnrm2((blasint)linear->row_count, sizes, 1) > 0))
        return nullptr;
    double *changes = PDEC_NEW(double, PDEC_NOISE_DRAWS * linear->order), *rows = PDEC_NEW(double, linear->row_count);
    for (size_t draw = 0; draw < PDEC_NOISE_DRAWS; draw++) {
        draw_rows(linear, sizes, draw, rows);
        pdec_linear_solve(linear, rows, nullptr, changes + draw * linear->order);
    }
    free(rows);
    return changes;
}

/* How far each row of a table would follow its own noise. Their sum is the degrees of freedom that fitting uses up. */
static double *find_leverages(const PdecLinear *linear) {
    double *ones = PDEC_NEW(double, linear->row_count), *leverages = PDEC_NEW(double, linear->row_count);
    for (const PdecRowGroup *group = linear->groups; group < linear->groups + linear->group_count; group++)
        for (size_t i = 0; table_size(linear, group) && i < group->count; i++)
            ones[group->first + i] = 1;
    double *changes = draw_changes(linear, ones);
    double *rows = PDEC_NEW(double, linear->row_count), *followed = PDEC_NEW(double, linear->row_count);
    for (size_t draw = 0; changes && draw < PDEC_NOISE_DRAWS; draw++) {
        draw_rows(linear, ones, draw, rows);
        pdec_linear_apply(linear, changes + draw * linear->order, followed);
        for (size_t i = 0; i < linear->row_count; i++)
            leverages[i] -= rows[i] * followed[i];
    }
    free(followed);
    free(rows);
    free(changes);
    free(ones);
    return leverages;
}

/* The misfit that is left is taken for noise, alike in all rows. Rows that can all be met say nothing of theirs. */
static void find_noise(const PdecLinear *linear, PdecCorrection *correction) {
    double *leverages = find_leverages(linear);
    for (const PdecRowGroup *group = linear->groups; group < linear->groups + linear->group_count; group++) {
        if (!table_size(linear, group))
            continue;
        double spare = (double)group->count;
        for (size_t i = group->first; i < group->first + group->count; i++)
            spare -= leverages[i];
        const double deviation = pdec_group_norm(group, correction->left) / sqrt(fmax(spare, 0.5));
        const double taken = (double)group->count / (double)table_size(linear, group);
        for (size_t i = group->first; i < group->first + group->count; i++) {
            correction->noise[i] = deviation * sqrt(taken);
            correction->sampling[i] = deviation * sqrt(1 - taken);
        }
    }
    free(leverages);
    correction->noise_changes = draw_changes(linear, correction->noise);
    correction->sampling_changes = draw_changes(linear, correction->sampling);
}

PdecCorrection *pdec_correction_create(PdecLinear *linear, const bool *is_held) {
    PdecCorrection *correction = PDEC_NEW(PdecCorrection, 1);
    *correction = (PdecCorrection){.change = PDEC_NEW(double, linear->order),
                                   .left = PDEC_NEW(double, linear->row_count),
                                   .noise = PDEC_NEW(double, linear->row_count),
                                   .sampling = PDEC_NEW(double, linear->row_count)};
    if (!find_change(linear, correction, is_held)) {
        pdec_correction_destroy(correction);
        return nullptr;
    }
    find_noise(linear, correction);
    return correction;
}

void pdec_correction_destroy(PdecCorrection *correction) {
    if (!correction)
        return;
    free(correction->change);
    free(correction->left);
    free(correction->noise);
    free(correction->sampling);
    free(correction->noise_changes);
    free(correction->sampling_changes);
    free(correction);
}
