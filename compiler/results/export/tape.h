/* The outputs of a solution as straight-line arithmetic on one point, for the exports. A step's value is a number, or
 * a vector with an entry for each unit of a layer; where the two meet, the number stands for every entry. */
#ifndef PDEC_RESULTS_EXPORT_TAPE_H
#define PDEC_RESULTS_EXPORT_TAPE_H

#include "results/solution.h"

typedef enum {
    STEP_NUMBER,
    STEP_COORDINATE, /* number `index` */
    STEP_OPERATOR,   /* entry by entry */
    STEP_AFFINE,     /* its operands end to end, times table `index`, plus table `bias`. No operands stand for zeros. */
    STEP_RANK,       /* how many entries of table `index`, which rise, are at most the operand */
    STEP_LOOKUP      /* the entry of table `index` at the operand */
} StepKind;

typedef struct {
    StepKind kind;
    size_t width;
    const size_t *operands; /* earlier steps */
    size_t operand_count;
    Op op;
    double number;
    size_t index;
    size_t bias;     /* or PDEC_NONE */
    size_t last_use; /* the last step that reads it; the number of steps for a result; 0 where nothing needs it */
} Step;

typedef struct {
    const double *first; /* entry [r][c] is first[r * stride + c] */
    size_t rows, columns, stride;
    bool is_used;
} TapeTable;

typedef struct {
    PdecArena *arena;
    const Solution *solution;
    Step *steps;
    TapeTable *tables;
    size_t step_count, table_count;
    size_t *results; /* a step for each column of the outputs */
} Tape;

/* Restates an operator that a target lacks in terms of others, or returns the node as it is. */
typedef Node Restate(Graph *graph, Node node);

/* `restate` may be nullptr. Reports and returns nullptr where an output cannot be exported. */
Tape *tape_create(const Solution *solution, Restate *restate, PdecDiagnostics *diagnostics);
void tape_destroy(Tape *tape);

#endif
