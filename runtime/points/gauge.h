/* Looks at levels: their values and signs at a vector of points, their roots along a line, and what conditions make of
 * their signs. Signs and truths are sets, so that the same logic serves a point and a whole cell. */
#ifndef PDEC_POINTS_GAUGE_H
#define PDEC_POINTS_GAUGE_H

#include "points/instance.h"

enum {
    PDEC_NEGATIVE = 1,
    PDEC_ZERO = 2,
    PDEC_POSITIVE = 4,
    PDEC_ANY_SIGN = 7,
    PDEC_UNDEFINED = 8 /* NaN, for which every comparison is false */
};

enum {
    PDEC_FALSE = 1,
    PDEC_TRUE = 2
};

/* Scratch for one thread. */
typedef struct {
    const PdecInstance *instance;
    size_t axis_count;
    PdecRange *ranges;
    double *columns; /* [coordinate, then a level's inputs][lane] */
    double *rows;    /* [level][value, then slopes][lane] */
    uint8_t *signs;  /* for each level */
    uint8_t *sides;  /* likewise, beside a surface */
    uint8_t *truths; /* for each condition */
} PdecGauge;

/* A condition with its parts, in rising order, and the levels that it reads. Empty, it always holds. */
typedef struct {
    size_t *conditions, *levels;
    size_t condition_count, level_count;
} PdecLogic;

PdecGauge *pdec_gauge_create(const PdecInstance *instance);
void pdec_gauge_destroy(PdecGauge *gauge);

/* Puts the point into the lanes from `lane` on, so that the last one loaded pads the vector. */
void pdec_gauge_load(PdecGauge *gauge, size_t lane, const double *point);
void pdec_gauge_evaluate(PdecGauge *gauge, size_t level, size_t lanes);

/* For points from outside: moves the loaded ones by whole periods into the box, and says whether one is in it. */
void pdec_gauge_wrap(PdecGauge *gauge);
bool pdec_gauge_in_box(const PdecGauge *gauge, size_t lane);

static inline double pdec_gauge_value(const PdecGauge *gauge, size_t level, size_t lane) {
    return gauge->rows[level * (1 + gauge->axis_count) * PDEC_MAX_LANES + lane];
}

static inline double pdec_gauge_slope(const PdecGauge *gauge, size_t level, size_t axis, size_t lane) {
    return gauge->rows[(level * (1 + gauge->axis_count) + 1 + axis) * PDEC_MAX_LANES + lane];
}

/* PDEC_ZERO within the slack of the surface. */
uint8_t pdec_gauge_sign(const PdecGauge *gauge, size_t level, size_t lane);

/* Where the level is zero on the line through `point` along `axis`, in rising order. It finds a change of sign, or two
 * on either side of one turn. A root at `low` belongs to the stretch before, unless the box starts there. */
size_t pdec_gauge_roots(PdecGauge *gauge, size_t level, const double *point, size_t axis, double low, double high,
                        double roots[2]);

/* `condition` may be PDEC_NONE. */
PdecLogic pdec_logic_create(const PdecProgram *program, size_t condition);
void pdec_logic_destroy(PdecLogic *logic);

bool pdec_condition_reads(const PdecProgram *program, size_t condition, size_t axis);

/* The truths that the condition can take, given the signs that each level can. */
uint8_t pdec_logic_truth(const PdecLogic *logic, PdecGauge *gauge, const uint8_t *signs);

#endif
