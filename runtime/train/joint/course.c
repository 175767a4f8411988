#include "train/joint/course.h"

#include "base/memory.h"
#include "train/joint/judge.h"
#include "train/joint/objective.h"
#include "train/terms.h"

#include <math.h>

/* One layer of sines is exact for a sum of a few waves. Deep, narrow networks do most for their weights otherwise: of
 * tanh for fronts, and of sines for smooth fields. */
static const PdecStyle ENTRANTS[] = {
    {.depth = 1, .first = PDEC_SINE, .gain = 4, .head = 0.1},
    {.depth = 6, .first = PDEC_TANH, .rest = PDEC_TANH, .gain = 2, .spread = 1.5, .head = 0.5},
    {.depth = 5, .first = PDEC_SINE, .rest = PDEC_SINE, .gain = 2, .spread = 1.5, .head = 0.5},
    {.depth = 1, .first = PDEC_SINE, .gain = 16, .head = 0.1},
    {.depth = 1, .first = PDEC_SINE, .gain = 1.7, .head = 0.1}, /* times the leader's frequencies */
    {.depth = 1, .first = PDEC_SINE, .gain = 100, .head = 0.1}, /* for very many periods */
    {.depth = 1, .first = PDEC_TANH, .rest = PDEC_TANH, .gain = 0.25, .head = 0.01}, /* nearly linear */
};

enum {
    ENTRANT_COUNT = PDEC_LENGTH(ENTRANTS),
    ALL_ROUNDER = 1,
    DEEP_SINES = 2,
    WAVE_ENTRANTS = 3, /* from here on, in more than one coordinate, they are for fast waves */
    TUNED = 4,
    LINE_ENTRANTS = 5, /* from here on they race only on a line, where a turn costs next to nothing */
    SPIKY_ORDER = 3,
    LINE_DEPTH = 3, /* enough for a function of one coordinate */
    FIRST_PARAMETERS = 112,
    MAX_PARAMETERS = 4096, /* two matrices of this order take 270 MB */
    MAX_FULL_PARAMETERS = 2000,
    MAX_JACOBIAN = 1 << 26,
    TURN_STEPS = 30,
    LINE_TURN_STEPS = 45,
    EASY_STEPS = 9, /* for one stride through time */
    HARD_STEPS = 27,
    WINDOW_STEPS = 18, /* over which progress is measured */
    LINE_WINDOW_STEPS = 30,
    MAX_STALLS = 6,
    MAX_RETREATS = 50
};

/* Relative violations. Without a limit training ends at once when they are ample, and at a stall when they are good
 * enough. With one it goes on until they are exact. */
constexpr double EXACT = 1e-14;
constexpr double AMPLE = 1e-9;
constexpr double GOOD_ENOUGH = 3e-7;

/* The horizon moves on below these. An ordinary differential equation is cheap, and often long. */
constexpr double MARCH_ON = 1e-2;
constexpr double MARCH_ON_LINE = 1e-4;

/* The relative violations at which one layer is taken seriously in the race, and at which the race is called off. */
constexpr double SUITED = 1e-3;
constexpr double DECISIVE = 1e-6;

constexpr double SHOWS_SCALES = 1e-5; /* a relative violation */

constexpr double LOSS_LEAD = 30;
constexpr double HORIZON_LEAD = 2;

constexpr double FIRST_HORIZON = 0.125;
constexpr double SHORTEST_STRIDE = 0.0625;
constexpr double LONGEST_STRIDE = 0.25;

/* A window that lowers the logarithm of the loss by less than this is a stall. */
constexpr double LEAST_GAIN = 0.7;

constexpr double GROWTH = 1.5;
constexpr double ROWS_PER_PARAMETER = 3.5;

/* In floating-point operations for one step. */
constexpr double TABLE_GROWTH = 3;
constexpr double MOST_TABLE_WORK = 3e10;

/* What two cores do in about 25 seconds with AVX2. */
constexpr double DEFAULT_WORK = 1.4e12;

/* The most that is thrown away for the sake of better scales. */
constexpr double RESTART_WORK = 2e11;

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
    return is_causal(training->instance->program) ? FIRST_HORIZON : 1;
}

/* High derivatives of tanh are spiky, and those of a sine are not. So sines are favoured for beams and dispersive
 * waves. */
static bool favours_tanh(const PdecProgram *program) {
    size_t order = 0;
    for (size_t t = 0; t < program->term_count; t++)
        order = pdec_max(order, program->terms[t].kind == PDEC_EQUATION ? program->terms[t].order : 0);
    return order < SPIKY_ORDER;
}

static PdecCourse start(const PdecTraining *training, bool is_fresh) {
    const PdecProgram *program = training->instance->program;
    const bool races = is_fresh && pdec_shape_is_free(program) && pdec_first_minimize(program) == PDEC_NONE;
    return (PdecCourse){.entrant = races ? 0 : ENTRANT_COUNT,
                        .leader = ALL_ROUNDER,
                        .favourite = favours_tanh(program) ? ALL_ROUNDER : DEEP_SINES,
                        .level = program->coordinate_count == 1 ? 0 : 2,
                        .horizon = is_fresh ? first_horizon(training) : 1,
                        .has_seen_scales = !is_fresh};
}

PdecCourse pdec_course_start(const PdecTraining *training) {
    return start(training, training->is_fresh);
}

/* Constraints are also met by a model that has yet to learn its data. */
bool pdec_course_shows_scales(PdecCourse *course, const PdecTraining *training, double relative) {
    const PdecProgram *program = training->instance->program;
    bool shows =
        !course->has_seen_scales && course->horizon == 1 && relative < SHOWS_SCALES && course->work < RESTART_WORK;
    for (size_t t = 0; t < program->term_count; t++)
        shows &= !pdec_term_is_objective(&program->terms[t]);
    course->has_seen_scales += shows;
    return shows;
}

void pdec_course_restart(PdecCourse *course, const PdecTraining *training) {
    const double work = course->work;
    *course = start(training, true);
    course->work = work;
    course->has_seen_scales = true;
}

bool pdec_course_is_racing(const PdecCourse *course) {
    return course->entrant < ENTRANT_COUNT;
}

bool pdec_course_wants_digits(const PdecCourse *course, const PdecTraining *training) {
    return !pdec_course_is_racing(course) && (training->has_limit || course->relative > GOOD_ENOUGH);
}

/* Any network can meet an equation roughly, and one layer stays rough for long unless the solution suits it. */
static bool is_doubtful(const PdecCourse *course, double entrant, double relative) {
    return entrant != course->favourite && relative > (ENTRANTS[(size_t)entrant].depth > 1 ? MARCH_ON : SUITED);
}

/* The longer horizon wins. But others start fast on any problem, and in the long run the favourite overtakes them
 * unless their lead is large. */
double pdec_course_gain(const PdecCourse *course, double gain, double best_horizon, double relative) {
    const bool are_rivals = pdec_course_is_racing(course) && course->entrant != course->leader;
    const int favour = are_rivals ? (course->entrant == course->favourite) - (course->leader == course->favourite) : 0;
    if (isinf(gain))
        return gain;
    const int doubt = are_rivals ? is_doubtful(course, course->leader, course->leader_relative) -
                                       is_doubtful(course, course->entrant, relative)
                                 : 0;
    if (doubt != 0)
        return doubt * HUGE_VAL;
    if (course->horizon > (favour < 0 ? HORIZON_LEAD : 1) * best_horizon)
        return INFINITY;
    if (best_horizon > (favour > 0 ? HORIZON_LEAD : 1) * course->horizon)
        return -INFINITY;
    return gain + favour * log(LOSS_LEAD);
}

PdecStyle pdec_course_style(const PdecCourse *course, const PdecProgram *program) {
    PdecStyle style = ENTRANTS[(size_t)(pdec_course_is_racing(course) ? course->entrant : course->leader)];
    if (program->coordinate_count == 1)
        style.depth = pdec_min(style.depth, LINE_DEPTH);
    return style;
}

bool pdec_course_is_tuned(const PdecCourse *course) {
    return course->entrant == TUNED;
}

size_t pdec_course_parameters(const PdecCourse *course) {
    return (size_t)fmin(FIRST_PARAMETERS * pow(GROWTH, course->level), MAX_PARAMETERS);
}

/* A large stated network gets fewer rows than it has weights, as many as its Jacobian has room for. */
size_t pdec_course_rows(const PdecCourse *course, size_t parameters) {
    const size_t planned = pdec_course_parameters(course);
    if (parameters > pdec_max(planned, MAX_FULL_PARAMETERS))
        return pdec_min(planned, MAX_JACOBIAN / parameters);
    return (size_t)(ROWS_PER_PARAMETER * (double)pdec_max(planned, parameters));
}

size_t pdec_course_table_rows(const PdecCourse *course, size_t parameters) {
    const double wanted = (double)pdec_course_rows(course, parameters) * (pow(TABLE_GROWTH, course->table_level) - 1);
    return (size_t)fmin(wanted, MOST_TABLE_WORK / pow((double)(parameters + FIRST_PARAMETERS), 2));
}

/* Whether the entrants that are left need not run. Where tanh has beaten slow sines and met the terms roughly, the
 * solution is no fast wave. */
static bool is_decided(const PdecCourse *course, const PdecTraining *training) {
    if (course->horizon == 1 && course->leader_relative < DECISIVE)
        return true;
    if (training->instance->program->coordinate_count == 1)
        return false;
    return course->entrant == LINE_ENTRANTS ||
           (course->entrant == WAVE_ENTRANTS && course->leader == ALL_ROUNDER && course->leader_relative < MARCH_ON &&
            pdec_judge_best_score(training).horizon == 1);
}

static PdecTurn end_turn(PdecCourse *course, const PdecTraining *training) {
    course->steps = course->gain = 0;
    course->stride = course->waited = 0;
    course->entrant++;
    if (is_decided(course, training))
        course->entrant = ENTRANT_COUNT;
    course->horizon = first_horizon(training);
    return pdec_course_is_racing(course) ? PDEC_NEXT_ENTRANT : PDEC_TAKE_LEADER;
}

static PdecTurn extend(PdecCourse *course) {
    const double pace = course->waited <= EASY_STEPS ? 2 : course->waited > HARD_STEPS ? 0.5 : 1;
    course->stride =
        course->stride > 0 ? fmax(SHORTEST_STRIDE, fmin(pace * course->stride, LONGEST_STRIDE)) : FIRST_HORIZON;
    course->horizon = fmin(1, course->horizon + course->stride);
    course->waited = 0;
    if (!pdec_course_is_racing(course))
        course->steps = course->gain = course->stalls = 0;
    return PDEC_EXTEND;
}

static PdecTurn look_at_progress(PdecCourse *course, const PdecTraining *training) {
    const double gain = course->gain;
    course->steps = course->gain = 0;
    course->stalls = gain > LEAST_GAIN ? 0 : course->stalls + 1;
    if (course->stalls == 0)
        return PDEC_CARRY_ON;
    if (course->horizon < 1 && course->stalls > (training->instance->program->coordinate_count > 1 ? 1 : 3))
        return extend(course);
    const bool is_accurate = course->horizon == 1 && course->relative < GOOD_ENOUGH;
    if (!training->has_limit && (is_accurate || course->stalls > MAX_STALLS))
        return PDEC_STOP;
    /* Where growing has not helped, noise or rounding is the limit. Growth then comes ever more rarely, and tables give
     * more of their rows. */
    const size_t stalls = (size_t)course->stalls;
    course->table_level += stalls > 1;
    if ((stalls & (stalls - 1)) == 0 && pdec_course_parameters(course) < MAX_PARAMETERS) {
        course->level++;
        return PDEC_GROW;
    }
    return gain > 0 || course->stalls <= 2 * MAX_STALLS ? PDEC_CARRY_ON : PDEC_STOP;
}

PdecTurn pdec_course_advance(PdecCourse *course, const PdecTraining *training, PdecRoundResult round) {
    const bool is_racing = pdec_course_is_racing(course);
    course->work += round.work;
    course->relative = round.relative;
    course->steps += (double)round.steps;
    course->waited += (double)round.steps;
    course->gain += isfinite(round.gain) ? fmax(round.gain, 0) : 0;
    if (is_racing && round.gain > 0) {
        course->leader = course->entrant;
        course->leader_relative = round.relative;
    }
    if (course->horizon == 1 && round.is_settled && round.relative < (training->has_limit ? EXACT : AMPLE))
        return PDEC_STOP;
    if (!training->has_limit && course->work > DEFAULT_WORK)
        return PDEC_STOP;
    const bool is_line = training->instance->program->coordinate_count == 1;
    if (is_racing && (course->steps >= (is_line ? LINE_TURN_STEPS : TURN_STEPS) || !isfinite(round.relative)))
        return end_turn(course, training);
    if (!isfinite(round.relative))
        return ++course->retreats > MAX_RETREATS ? PDEC_STOP : PDEC_TAKE_LEADER;
    const double march_on = is_line ? MARCH_ON_LINE : MARCH_ON;
    if (course->horizon < 1 && round.relative < march_on)
        return extend(course);
    return !is_racing && course->steps >= (is_line ? LINE_WINDOW_STEPS : WINDOW_STEPS)
               ? look_at_progress(course, training)
               : PDEC_CARRY_ON;
}
