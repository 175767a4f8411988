/* What to compute, for any target: a Problem becomes straight-line routines over named memory. */
#ifndef PDEC_PLAN_PLAN_H
#define PDEC_PLAN_PLAN_H

#include "model/problem.h"

/* The arrays that a routine's arguments point to. */
typedef enum {
    IN_SCALARS,
    IN_COLUMNS,
    IN_ROWS,
    IN_FRAME, /* for a rule: the coefficients */
    IN_SUMS,
    IN_UNITS, /* for a rule's adjoint: the adjoints */
    IN_SAVED,
    IN_SERIES, /* in registers */
    IN_GATES,
    IN_GATE_ADJOINTS,
    SPACE_COUNT
} Space;

typedef struct {
    Node node;
    Space space;
    size_t index;
} Access;

/* Computes the stored nodes from the loaded ones. Only a rule stores where it loads. */
typedef struct {
    const char *name;
    Access *loads, *stores;
    size_t load_count, store_count;
    bool is_scalar; /* of one lane */
} Routine;

typedef struct {
    size_t saver;             /* among the plan's */
    Routine series;           /* Taylor's series of the activation and of its slope, with which both halves start */
    Routine forward, adjoint; /* the adjoint is empty where nothing needs it */
    size_t streams;
} Rule;

typedef struct {
    Problem *problem;
    Routine *maps;
    Rule *rules;
    Routine *savers; /* from a unit's sum to the costly parts of an activation, which its series loads */
    size_t *outers;  /* the number of streams of each */
    size_t map_count, rule_count, saver_count, outer_count;
    const char **stream_names; /* for each kernel, its sites and their streams in words */
} Plan;

/* Completes the problem's program. The plan lives in the problem's arena. nullptr where the graph overflows. */
Plan *plan_create(Problem *problem, PdecPrecision precision);

#endif
