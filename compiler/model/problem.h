/* A checked program: the runtime's description of it, and the scalar expressions that code is still to be made for. */
#ifndef PDEC_MODEL_PROBLEM_H
#define PDEC_MODEL_PROBLEM_H

#include "base/arena.h"
#include "pdec/program.h"
#include "symbolic/graph.h"

typedef struct {
    const Node *nodes;
    size_t count;
} Nodes;

/* Expressions of a network's own coordinates. */
typedef struct {
    Nodes features;                  /* scaled to about [-1, 1] */
    Nodes gates;                     /* likewise */
    bool has_inputs, has_activation; /* stated */
    Node activation;                 /* where stated: of OP_VARIABLE 0 and constants */
} NetworkForm;

typedef struct {
    Nodes components;
    bool is_differentiated;
    size_t sibling; /* an earlier kernel whose inputs this one shares, or PDEC_NONE */
} KernelForm;

/* The model fills in all of `program` except what the plan adds: `prepare`, the layout of the scalars (`scalar_count`,
 * `unknown_scalars`, `output_scalars`), and the arrays `formulas` and `kernels`. */
typedef struct {
    PdecArena *arena; /* owns all that is not in the graph */
    Graph *graph;
    PdecProgram program;
    /* The first `constant_total` scalars are the constants: each is the definition of the OP_CONSTANT with its index,
     * in terms of earlier ones, and a value given at run time replaces it. The rest are expressions of constants. */
    Node *scalars;
    size_t scalar_count;
    NetworkForm *networks; /* beside the program's */
    Nodes *formulas;       /* `formula_count` of them */
    KernelForm *kernels;   /* `kernel_count` of them */
    Node domain, *wheres;  /* the conditions of the domain and of each place, for printing */
} Problem;

Problem *problem_create(const char *path, const char *text);
void problem_destroy(Problem *problem);

/* Each returns the index that the program refers to it by, and copies the nodes. Scalars can be added only once
 * `constant_total` is final and the constants are in place. */
size_t problem_add_scalar(Problem *problem, Node value);
size_t problem_add_formula(Problem *problem, const Node *results, size_t count);
size_t problem_add_kernel(Problem *problem, const Node *components, size_t count, bool is_differentiated,
                          size_t sibling);

/* The network that has this output, among those of all networks. */
size_t problem_network_of(const Problem *problem, size_t output);

/* Of a network's call: the network, the coordinate that an argument stands for, and the order in time. */
const PdecNetwork *problem_callee(const Problem *problem, const NodeInfo *call);
size_t problem_call_coordinate(const Problem *problem, const NodeInfo *call, size_t argument);
size_t problem_time_order(const Problem *problem, const NodeInfo *call);

/* The ends of a coordinate's range, and half of its length. */
Node problem_low(const Problem *problem, size_t coordinate);
Node problem_high(const Problem *problem, size_t coordinate);
Node problem_half_range(const Problem *problem, size_t coordinate);

/* The value of each scalar that is a constant, in a new array. */
double *problem_constants(const Problem *problem);

/* The value of an expression of constants as the program defines them; NaN for any other. */
double problem_value(const Problem *problem, Node node);

#endif
