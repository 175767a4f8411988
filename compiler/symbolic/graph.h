/* The expression graph. Nodes are scalar, simplified as they are built, and shared: equal expressions are one node. A
 * node's operands are older than it, so rising order is an order of evaluation. */
#ifndef PDEC_SYMBOLIC_GRAPH_H
#define PDEC_SYMBOLIC_GRAPH_H

#include "pdec/program.h"

typedef struct Graph Graph;
typedef uint32_t Node;

enum {
    NODE_ZERO, /* also false */
    NODE_ONE,  /* also true */
    /* Far above real use. A graph that reaches it, or a derivative beyond PDEC_MAX_ORDER, gives NODE_ZERO from then on
     * and sets the flag that graph_overflowed reads, so that callers need to check only once. */
    GRAPH_MAX_NODES = 1 << 21
};

typedef enum {
    /* Leaves, told apart by their index. */
    OP_NUMBER,
    OP_CONSTANT,   /* a component of a `const` */
    OP_SCALING,    /* 2 * output: its offset; 2 * output + 1: its scale */
    OP_COORDINATE, /* of the program */
    OP_INPUT,      /* one of the program's PdecInput other than an integral; its derivatives are zero */
    OP_INTEGRAL,   /* a PdecInput that is an integral; likewise */
    OP_UNKNOWN,    /* a component of an `unknown` */
    OP_VARIABLE,   /* a placeholder, to be substituted or bound */
    /* A partial derivative of a function at any arguments. */
    OP_CALL,     /* index: an output, among those of all networks */
    OP_EXTERNAL, /* index: a PdecExternal */
    /* Arithmetic. */
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_POWER,
    OP_NEGATE,
    /* Conditions, worth 0 or 1. Only `if` and other conditions take them. */
    OP_LESS,
    OP_AT_MOST,
    OP_EQUAL,
    OP_AND,
    OP_OR,
    OP_NOT,
    /* Functions that users call by name, from here on. */
    OP_IF,
    OP_SIN,
    OP_COS,
    OP_TAN,
    OP_ASIN,
    OP_ACOS,
    OP_ATAN,
    OP_ATAN2,
    OP_SINH,
    OP_COSH,
    OP_TANH,
    OP_EXP,
    OP_LOG,
    OP_LOG10,
    OP_SQRT,
    OP_ABS,
    OP_SIGN,
    OP_FLOOR,
    OP_MOD,
    OP_MIN,
    OP_MAX,
    OP_ERF,
    OP_ERFC,
    OP_SIGMOID,
    OP_SOFTPLUS,
    OP_SWISH, /* this and the next are written out as they are built */
    OP_GELU,
    OP_COUNT
} Op;

/* What a node depends on, as bits. */
typedef enum {
    READS_CONSTANT = 1 << 0,
    READS_SCALING = 1 << 1,
    READS_COORDINATE = 1 << 2,
    READS_INPUT = 1 << 3,
    READS_INTEGRAL = 1 << 4,
    READS_UNKNOWN = 1 << 5,
    READS_VARIABLE = 1 << 6,
    READS_NETWORK = 1 << 7,
    READS_EXTERNAL = 1 << 8,
    READS_IF = 1 << 9,
    READS_POINT = READS_COORDINATE | READS_INPUT,
    READS_TRAINABLE = READS_NETWORK | READS_UNKNOWN | READS_INTEGRAL
} Reads;

typedef struct {
    Op op;
    unsigned reads;
    size_t index;
    double number;
    PdecPartial partial;
    size_t arity;
    const Node *operands;
} NodeInfo;

Graph *graph_create(void);
void graph_destroy(Graph *graph);
size_t graph_size(const Graph *graph);
bool graph_overflowed(const Graph *graph);

/* Valid as long as the graph. */
const NodeInfo *node_info(const Graph *graph, Node node);

Node node_number(Graph *graph, double value);
Node node_leaf(Graph *graph, Op op, size_t index);
Node node_call(Graph *graph, Op op, size_t index, PdecPartial partial, const Node *arguments, size_t count);

/* Any operator from OP_ADD on, with as many operands as its arity. */
Node node_apply(Graph *graph, Op op, const Node *operands);

/* The same operation as `node`, on other operands. */
Node node_rebuild(Graph *graph, Node node, const Node *operands);

/* One derivative fewer: the one at `position` among the axes. */
PdecPartial partial_without(PdecPartial partial, size_t position);

/* The call with one more derivative, by its argument `axis`. */
Node node_raise(Graph *graph, Node call, size_t axis);

static inline Node node_unary(Graph *graph, Op op, Node a) {
    return node_apply(graph, op, (const Node[]){a, NODE_ZERO, NODE_ZERO});
}

static inline Node node_binary(Graph *graph, Op op, Node a, Node b) {
    return node_apply(graph, op, (const Node[]){a, b, NODE_ZERO});
}

static inline Node node_add(Graph *graph, Node a, Node b) {
    return node_binary(graph, OP_ADD, a, b);
}

static inline Node node_subtract(Graph *graph, Node a, Node b) {
    return node_binary(graph, OP_SUBTRACT, a, b);
}

static inline Node node_multiply(Graph *graph, Node a, Node b) {
    return node_binary(graph, OP_MULTIPLY, a, b);
}

static inline Node node_divide(Graph *graph, Node a, Node b) {
    return node_binary(graph, OP_DIVIDE, a, b);
}

static inline Node node_scale(Graph *graph, double factor, Node a) {
    return node_multiply(graph, node_number(graph, factor), a);
}

static inline Node node_if(Graph *graph, Node condition, Node a, Node b) {
    return node_apply(graph, OP_IF, (const Node[]){condition, a, b});
}

static inline bool node_reads(const Graph *graph, Node node, unsigned reads) {
    return node_info(graph, node)->reads & reads;
}

#endif
