#include "points/gauge.h"

#include "base/memory.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum {
    MAX_ITERATIONS = 100
};

PdecGauge *pdec_gauge_create(const PdecInstance *instance) {
    const PdecProgram *program = instance->program;
    const size_t axes = program->coordinate_count;
    PdecGauge *gauge = PDEC_NEW(PdecGauge, 1);
    *gauge = (PdecGauge){instance,
                         axes,
                         PDEC_NEW(PdecRange, axes),
                         PDEC_NEW(double, (axes + program->input_count) * PDEC_MAX_LANES),
                         PDEC_NEW(double, program->level_count * (1 + axes) * PDEC_MAX_LANES),
                         PDEC_NEW(uint8_t, program->level_count),
                         PDEC_NEW(uint8_t, program->level_count),
                         PDEC_NEW(uint8_t, program->condition_count)};
    for (size_t i = 0; i < axes; i++)
        gauge->ranges[i] = pdec_range(instance, i);
    return gauge;
}

void pdec_gauge_destroy(PdecGauge *gauge) {
    free(gauge->ranges);
    free(gauge->columns);
    free(gauge->rows);
    free(gauge->signs);
    free(gauge->sides);
    free(gauge->truths);
    free(gauge);
}

static void load_axis(PdecGauge *gauge, size_t axis, size_t lane, double value) {
    for (; lane < PDEC_MAX_LANES; lane++)
        gauge->columns[axis * PDEC_MAX_LANES + lane] = value;
}

void pdec_gauge_load(PdecGauge *gauge, size_t lane, const double *point) {
    for (size_t i = 0; i < gauge->axis_count; i++)
        load_axis(gauge, i, lane, point[i]);
}

void pdec_gauge_wrap(PdecGauge *gauge) {
    for (size_t i = 0; i < gauge->axis_count; i++) {
        const PdecRange *range = &gauge->ranges[i];
        double *values = gauge->columns + i * PDEC_MAX_LANES;
        for (size_t lane = 0; range->is_periodic && lane < PDEC_MAX_LANES; lane++)
            if (values[lane] < range->low - range->slack || values[lane] > range->high + range->slack)
                values[lane] -= range->size * floor((values[lane] - range->low) / range->size);
    }
}

bool pdec_gauge_in_box(const PdecGauge *gauge, size_t lane) {
    for (size_t i = 0; i < gauge->axis_count; i++) {
        const PdecRange *range = &gauge->ranges[i];
        const double value = gauge->columns[i * PDEC_MAX_LANES + lane];
        if (!(value >= range->low - range->slack && value <= range->high + range->slack))
            return false;
    }
    return true;
}

void pdec_gauge_evaluate(PdecGauge *gauge, size_t level, size_t lanes) {
    const PdecProgram *program = gauge->instance->program;
    pdec_map_run(gauge->instance, program->formulas[program->levels[level].formula].map, gauge->columns, PDEC_MAX_LANES,
                 gauge->rows + level * (1 + gauge->axis_count) * PDEC_MAX_LANES, PDEC_MAX_LANES, lanes);
}

static uint8_t sign_within(const PdecGauge *gauge, size_t level, size_t lane, bool is_sharp) {
    const double value = pdec_gauge_value(gauge, level, lane);
    double margin = 0;
    for (size_t i = 0; i < gauge->axis_count; i++) {
        const double slope = fabs(pdec_gauge_slope(gauge, level, i, lane));
        margin += slope <= DBL_MAX ? slope * (is_sharp ? gauge->ranges[i].noise : gauge->ranges[i].slack) : 0;
    }
    if (fabs(value) <= margin)
        return PDEC_ZERO;
    return value > 0 ? PDEC_POSITIVE : value < 0 ? PDEC_NEGATIVE : PDEC_UNDEFINED;
}

uint8_t pdec_gauge_sign(const PdecGauge *gauge, size_t level, size_t lane) {
    return sign_within(gauge, level, lane, false);
}

typedef struct {
    PdecGauge *gauge;
    size_t level, axis;
} Line;

typedef struct {
    double at, value, slope;
    uint8_t sign;
} Sample;

static Sample sample(const Line *line, double at) {
    load_axis(line->gauge, line->axis, 0, at);
    pdec_gauge_evaluate(line->gauge, line->level, 1);
    return (Sample){at, pdec_gauge_value(line->gauge, line->level, 0),
                    pdec_gauge_slope(line->gauge, line->level, line->axis, 0),
                    sign_within(line->gauge, line->level, 0, true)};
}

/* Newton's method, kept between two samples of opposite sign. */
static double refine(const Line *line, Sample a, Sample b) {
    double at = a.at + (b.at - a.at) * a.value / (a.value - b.value);
    for (size_t i = 0; i < MAX_ITERATIONS && b.at - a.at > line->gauge->ranges[line->axis].noise; i++) {
        const Sample middle = sample(line, at > a.at && at < b.at && i % 8 != 7 ? at : (a.at + b.at) / 2);
        if (middle.sign == PDEC_ZERO)
            return middle.at;
        *(middle.sign == a.sign ? &a : &b) = middle;
        at = middle.at - middle.value / middle.slope;
    }
    return (a.at + b.at) / 2;
}

/* The last sample on the way from `defined` to `undefined` where the level is a number. */
static Sample last_defined(const Line *line, Sample defined, Sample undefined) {
    while (fabs(defined.at - undefined.at) > line->gauge->ranges[line->axis].noise) {
        const Sample middle = sample(line, (defined.at + undefined.at) / 2);
        *(middle.sign == PDEC_UNDEFINED ? &undefined : &defined) = middle;
    }
    return defined;
}

/* Both ends have one sign, and the level heads for zero from each. A mere touch is no root. */
static size_t roots_around_turn(const Line *line, Sample a, Sample b, double *roots) {
    while (b.at - a.at > line->gauge->ranges[line->axis].slack) {
        const Sample middle = sample(line, (a.at + b.at) / 2);
        if ((middle.sign | a.sign) == (PDEC_NEGATIVE | PDEC_POSITIVE)) {
            roots[0] = refine(line, a, middle);
            roots[1] = refine(line, middle, b);
            return 2;
        }
        if (middle.sign != a.sign || fabs(middle.value) > fmax(fabs(a.slope), fabs(b.slope)) * (b.at - a.at))
            break;
        *((middle.slope < 0) == (a.slope < 0) ? &a : &b) = middle;
    }
    return 0;
}

size_t pdec_gauge_roots(PdecGauge *gauge, size_t level, const double *point, size_t axis, double low, double high,
                        double roots[2]) {
    const Line line = {gauge, level, axis};
    pdec_gauge_load(gauge, 0, point);
    Sample a = sample(&line, low), b = sample(&line, high);
    if (a.sign == PDEC_UNDEFINED && b.sign != PDEC_UNDEFINED)
        a = last_defined(&line, b, a);
    else if (b.sign == PDEC_UNDEFINED && a.sign != PDEC_UNDEFINED)
        b = last_defined(&line, a, b);
    if (a.sign == b.sign) {
        const double sign = a.sign == PDEC_POSITIVE ? 1 : a.sign == PDEC_NEGATIVE ? -1 : 0;
        return sign * a.slope < 0 && sign * b.slope > 0 ? roots_around_turn(&line, a, b, roots) : 0;
    }
    roots[0] = a.sign == PDEC_ZERO ? a.at : b.sign == PDEC_ZERO ? b.at : refine(&line, a, b);
    return a.sign != PDEC_ZERO || a.at > low || low == gauge->ranges[axis].low;
}

PdecLogic pdec_logic_create(const PdecProgram *program, size_t condition) {
    PdecLogic logic = {};
    if (condition == PDEC_NONE)
        return logic;
    bool *is_part = PDEC_NEW(bool, condition + 1), *is_read = PDEC_NEW(bool, program->level_count);
    is_part[condition] = true;
    for (size_t i = condition + 1; i-- > 0;) {
        const PdecCondition *part = &program->conditions[i];
        if (is_part[i] && part->kind < PDEC_AND)
            is_read[part->level] = true;
        else if (is_part[i])
            is_part[part->left] = is_part[part->kind == PDEC_NOT ? part->left : part->right] = true;
    }
    logic.conditions = PDEC_NEW(size_t, condition + 1);
    logic.levels = PDEC_NEW(size_t, program->level_count);
    for (size_t i = 0; i <= condition; i++)
        if (is_part[i])
            logic.conditions[logic.condition_count++] = i;
    for (size_t i = 0; i < program->level_count; i++)
        if (is_read[i])
            logic.levels[logic.level_count++] = i;
    free(is_part);
    free(is_read);
    return logic;
}

void pdec_logic_destroy(PdecLogic *logic) {
    free(logic->conditions);
    free(logic->levels);
}

bool pdec_condition_reads(const PdecProgram *program, size_t condition, size_t axis) {
    PdecLogic logic = pdec_logic_create(program, condition);
    bool is_read = false;
    for (size_t i = 0; i < logic.level_count; i++)
        is_read |= program->levels[logic.levels[i]].reads[axis];
    pdec_logic_destroy(&logic);
    return is_read;
}

uint8_t pdec_logic_truth(const PdecLogic *logic, PdecGauge *gauge, const uint8_t *signs) {
    static const int holds_for[] = {[PDEC_BELOW] = PDEC_NEGATIVE,
                                    [PDEC_AT_MOST] = PDEC_NEGATIVE | PDEC_ZERO,
                                    [PDEC_ON] = PDEC_ZERO,
                                    [PDEC_AT_LEAST] = PDEC_ZERO | PDEC_POSITIVE,
                                    [PDEC_ABOVE] = PDEC_POSITIVE};
    const PdecCondition *conditions = gauge->instance->program->conditions;
    uint8_t *truths = gauge->truths;
    int truth = PDEC_TRUE;
    for (size_t i = 0; i < logic->condition_count; i++) {
        const PdecCondition *part = &conditions[logic->conditions[i]];
        if (part->kind < PDEC_AND) {
            const int sign = signs[part->level], wanted = holds_for[part->kind];
            truth = ((sign & wanted) != 0) * PDEC_TRUE + ((sign & ~wanted) != 0) * PDEC_FALSE;
        } else if (part->kind == PDEC_NOT) {
            truth = (truths[part->left] & PDEC_TRUE) >> 1 | (truths[part->left] & PDEC_FALSE) << 1;
        } else {
            const int a = truths[part->left], b = truths[part->right];
            const int needs_both = part->kind == PDEC_AND ? PDEC_TRUE : PDEC_FALSE;
            truth = (a & b & needs_both) | ((a | b) & ~needs_both);
        }
        truths[logic->conditions[i]] = (uint8_t)truth;
    }
    return (uint8_t)truth;
}
