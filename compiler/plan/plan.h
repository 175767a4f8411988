/* What to compute, for any target: a Problem becomes straight-line routines over named memory. */
#ifndef PDEC_PLAN_PLAN_H
#define PDEC_PLAN_PLAN_H

#include "model/problem.h"

/* The arrays that a routine's arguments point to. */
typedef enum {
    IN_SCALARS,
    IN_COLUMNS,
    IN_ROWS,
    IN_FRAME,  /* for a rule: the coefficients */
    IN_SERIES, /* in registers */
    IN_SAVED,
    IN_SUMS, /* these three hold adjoints in a rule's adjoint */
    IN_GATES,
    IN_UNITS,
    IN_SLOPES,
    IN_GATE_SLOPES,
    SPACE_COUNT
} Space;

typedef struct {
    Node node;
    Space space;
    size_t index;
} Access;

/* Computes the stored nodes from the loaded ones. None stores where it loads. */
typedef struct {
    const char *name;
    Access *loads, *stores;
    size_t load_count, store_count;
    bool is_scalar; /* of one lane */
} Routine;

typedef struct {
    size_t saver;    /* among the plan's */
    Routine series;  /* Taylor's series of the activation and of its slope, with which the next two start */
    Routine forward; /* gives the units */
    Routine tracing; /* gives their slopes too; empty where nothing is differentiated */
    size_t adjoint;  /* among the plan's, or PDEC_NONE. It reads only the slopes, so activations share it. */
    size_t streams;
} Rule;

typedef struct {
    Problem *problem;
    Routine *maps;
    Rule *rules;
    Routine *savers; /* from a unit's sum to the costly parts of an activation, which its series loads */
    Routine *adjoints;
    size_t *outers; /* the number of streams of each */
    size_t map_count, rule_count, saver_count, adjoint_count, outer_count;
    const char **stream_names; /* for each kernel, its sites and their streams in words */
} Plan;

/* Completes the problem's program. The plan lives in the problem's arena. nullptr where the graph overflows. */
Plan *plan_create(Problem *problem, PdecPrecision precision);

#endif
