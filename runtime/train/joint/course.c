#include "train/joint/course.h"

#include "base/memory.h"

#include <math.h>

static const PdecStyle ENTRANTS[] = {
    {.depth = 1, .first = PDEC_SINE, .gain = 4, .head = 0.1},
    {.depth = 4, .first = PDEC_TANH, .rest = PDEC_TANH, .gain = 2, .head = 0.5},
    {.depth = 3, .first = PDEC_SINE, .rest = PDEC_SINE, .gain = 2, .head = 0.5},
    {.depth = 1, .first = PDEC_SINE, .gain = 16, .head = 0.1},
};

enum {
    ENTRANT_COUNT = PDEC_LENGTH(ENTRANTS),
    FIRST_PARAMETERS = 250,
    MAX_PARAMETERS = 4096, /* two matrices of this order take 270 MB */
    MAX_FULL_PARAMETERS = 2000,
    MAX_ROWS = 40000
};

/* Marching is sound where the past does not depend on the future. */
static bool is_causal(const PdecProgram *program) {
    bool starts = false, evolves = false;
    for (const PdecTerm *term = program->terms; term < program->terms + program->term_count; term++) {
        if (term->kind == PDEC_REFERENCE)
            continue;
        if (term->kind == PDEC_FINAL || term->kind == PDEC_DATA || term->kind == PDEC_MINIMIZE)
            return false;
        if (term->kind != PDEC_INITIAL && !term->is_local)
            return false;
        starts |= term->kind == PDEC_INITIAL;
        evolves |= term->kind == PDEC_EQUATION && term->time_order > 0;
    }
    return starts && evolves && program->unknown_count == 0;
}

static double first_horizon(const PdecTraining *training) {
    return training->is_fresh && is_causal(training->instance->program) ? 0.125 : 1;
}

PdecCourse pdec_course_start(const PdecTraining *training) {
    const bool races = training->is_fresh && pdec_shape_is_free(training->instance->program);
    return (PdecCourse){.entrant = races ? 0 : ENTRANT_COUNT, .horizon = first_horizon(training)};
}

PdecStyle pdec_course_style(const PdecCourse *course) {
    return ENTRANTS[(size_t)(course->entrant < ENTRANT_COUNT ? course->entrant : course->leader)];
}

size_t pdec_course_parameters(const PdecCourse *course) {
    return (size_t)fmin(FIRST_PARAMETERS * pow(1.5, course->level), MAX_PARAMETERS);
}

/* Large networks start on fewer rows than they have weights. */
size_t pdec_course_rows(const PdecCourse *course, size_t parameters) {
    const double planned = (double)pdec_course_parameters(course);
    const double rows = 3.5 * (parameters > MAX_FULL_PARAMETERS ? planned : fmax(planned, (double)parameters));
    return (size_t)fmin(fmax(rows, 0), parameters > MAX_PARAMETERS ? MAX_PARAMETERS : MAX_ROWS);
}

static PdecTurn end_turn(PdecCourse *course, const PdecTraining *training) {
    course->steps = course->gain = 0;
    course->entrant = 0 > 0 ? ENTRANT_COUNT : course->entrant + 1;
    course->horizon = first_horizon(training);
    return course->entrant < ENTRANT_COUNT ? PDEC_NEXT_ENTRANT : PDEC_TAKE_LEADER;
}

static PdecTurn extend(PdecCourse *course) {
    course->horizon = fmin(1, course->horizon + fmin(course->horizon, 0.25));
    if (course->entrant >= ENTRANT_COUNT)
        course->steps = course->gain = course->stalls = 0;
    return PDEC_EXTEND;
}

static PdecTurn look_at_progress(PdecCourse *course, const PdecTraining *training) {
    const double gain = course->gain;
    course->steps = course->gain = 0;
    if (gain > 0.7) {
        course->stalls = 0;
        return PDEC_CARRY_ON;
    }
    course->stalls++;
    if (course->horizon < 1 && course->stalls > 1)
        return extend(course);
    if (pdec_course_parameters(course) < MAX_PARAMETERS) {
        course->level++;
        return PDEC_GROW;
    }
    return gain > 0 || (training->has_limit && course->stalls < 10) ? PDEC_CARRY_ON : PDEC_STOP;
}

PdecTurn pdec_course_advance(PdecCourse *course, const PdecTraining *training, PdecRoundResult round) {
    const bool is_racing = course->entrant < ENTRANT_COUNT;
    course->work += round.work;
    course->steps += (double)round.steps;
    course->gain += isfinite(round.gain) ? fmax(round.gain, 0) : 0;
    if (is_racing && round.gain > 0)
        course->leader = course->entrant;
    if (course->horizon == 1 && round.is_settled && round.relative < (training->has_limit ? 1e-14 : 1e-8))
        return PDEC_STOP;
    if (!training->has_limit && course->work > 2e12)
        return PDEC_STOP;
    if (is_racing && course->steps >= 60)
        return end_turn(course, training);
    if (course->horizon < 1 && round.relative < 0.01)
        return extend(course);
    return !is_racing && course->steps >= 40 ? look_at_progress(course, training) : PDEC_CARRY_ON;
}
