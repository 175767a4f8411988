#include "symbolic/graph.h"

#include "base/arena.h"
#include "base/memory.h"
#include "base/random.h"
#include "symbolic/operators.h"
#include "symbolic/store.h"

#include <stdlib.h>
#include <string.h>

enum {
    PAGE_NODES = 1 << 10, /* nodes live in pages, so that their addresses last */
    FIRST_SLOTS = 1 << 10
};

struct Graph {
    PdecArena *arena;
    NodeInfo *pages[GRAPH_MAX_NODES / PAGE_NODES];
    size_t count;
    Node *slots; /* an open hash table of each node plus one */
    size_t slot_count;
    bool overflowed;
};

Graph *graph_create(void) {
    Graph *graph = PDEC_NEW(Graph, 1);
    graph->arena = pdec_arena_create();
    graph->slot_count = FIRST_SLOTS;
    graph->slots = PDEC_NEW(Node, FIRST_SLOTS);
    node_number(graph, 0);
    node_number(graph, 1);
    return graph;
}

void graph_destroy(Graph *graph) {
    pdec_arena_destroy(graph->arena);
    free(graph->slots);
    free(graph);
}

size_t graph_size(const Graph *graph) {
    return graph->count;
}

bool graph_overflowed(const Graph *graph) {
    return graph->overflowed;
}

const NodeInfo *node_info(const Graph *graph, Node node) {
    return &graph->pages[node / PAGE_NODES][node % PAGE_NODES];
}

static uint64_t bits_of(double number) {
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static uint64_t hash(const NodeInfo *info) {
    uint64_t key = pdec_key(bits_of(info->number), info->index * OP_COUNT + info->op);
    for (size_t i = 0; i < info->partial.order; i++)
        key = pdec_key(key, info->partial.axes[i]);
    for (size_t i = 0; i < info->arity; i++)
        key = pdec_key(key, info->operands[i]);
    return key;
}

static bool same(const NodeInfo *a, const NodeInfo *b) {
    return a->op == b->op && a->index == b->index && bits_of(a->number) == bits_of(b->number) && a->arity == b->arity &&
           memcmp(&a->partial, &b->partial, sizeof a->partial) == 0 &&
           (a->arity == 0 || memcmp(a->operands, b->operands, a->arity * sizeof(Node)) == 0);
}

static Node *find_slot(const Graph *graph, const NodeInfo *info) {
    size_t at = hash(info) & (graph->slot_count - 1);
    while (graph->slots[at] && !same(node_info(graph, graph->slots[at] - 1), info))
        at = (at + 1) & (graph->slot_count - 1);
    return &graph->slots[at];
}

static void grow_slots(Graph *graph) {
    free(graph->slots);
    graph->slot_count *= 4;
    graph->slots = PDEC_NEW(Node, graph->slot_count);
    for (Node node = 0; node < graph->count; node++)
        *find_slot(graph, node_info(graph, node)) = node + 1;
}

unsigned op_reads(Op op) {
    static const unsigned own[OP_COUNT] = {[OP_CONSTANT] = READS_CONSTANT,     [OP_SCALING] = READS_SCALING,
                                           [OP_COORDINATE] = READS_COORDINATE, [OP_INPUT] = READS_INPUT,
                                           [OP_INTEGRAL] = READS_INTEGRAL,     [OP_UNKNOWN] = READS_UNKNOWN,
                                           [OP_VARIABLE] = READS_VARIABLE,     [OP_CALL] = READS_NETWORK,
                                           [OP_EXTERNAL] = READS_EXTERNAL,     [OP_IF] = READS_IF};
    return own[op];
}

static unsigned reads_of(const Graph *graph, const NodeInfo *info) {
    unsigned reads = op_reads(info->op);
    for (size_t i = 0; i < info->arity; i++)
        reads |= node_info(graph, info->operands[i])->reads;
    return reads;
}

static Node overflow(Graph *graph) {
    graph->overflowed = true;
    return NODE_ZERO;
}

static Node intern(Graph *graph, NodeInfo info) {
    Node *slot = find_slot(graph, &info);
    if (*slot)
        return *slot - 1;
    if (graph->overflowed || graph->count == GRAPH_MAX_NODES)
        return overflow(graph);
    const Node node = (Node)graph->count++;
    if (node % PAGE_NODES == 0)
        graph->pages[node / PAGE_NODES] = PDEC_MAKE(graph->arena, NodeInfo, PAGE_NODES);
    info.reads = reads_of(graph, &info);
    info.operands = pdec_arena_copy(graph->arena, info.operands, info.arity, sizeof(Node));
    graph->pages[node / PAGE_NODES][node % PAGE_NODES] = info;
    *slot = node + 1;
    if (2 * graph->count > graph->slot_count)
        grow_slots(graph);
    return node;
}

Node node_intern(Graph *graph, Op op, const Node *operands) {
    return intern(graph, (NodeInfo){.op = op, .arity = operator_info(op)->arity, .operands = operands});
}

Node node_number(Graph *graph, double value) {
    return intern(graph, (NodeInfo){.op = OP_NUMBER, .number = value == 0 ? 0 : value});
}

Node node_leaf(Graph *graph, Op op, size_t index) {
    return intern(graph, (NodeInfo){.op = op, .index = index});
}

Node node_call(Graph *graph, Op op, size_t index, PdecPartial partial, const Node *arguments, size_t count) {
    return intern(graph,
                  (NodeInfo){.op = op, .index = index, .partial = partial, .arity = count, .operands = arguments});
}

Node node_rebuild(Graph *graph, Node node, const Node *operands) {
    const NodeInfo *info = node_info(graph, node);
    if (info->op == OP_CALL || info->op == OP_EXTERNAL)
        return node_call(graph, info->op, info->index, info->partial, operands, info->arity);
    return info->arity ? node_apply(graph, info->op, operands) : node;
}

static PdecPartial partial_raise(PdecPartial partial, size_t axis) {
    size_t at = partial.order++;
    for (; at > 0 && partial.axes[at - 1] > axis; at--)
        partial.axes[at] = partial.axes[at - 1];
    partial.axes[at] = (uint8_t)axis;
    return partial;
}

PdecPartial partial_without(PdecPartial partial, size_t position) {
    PdecPartial lower = {};
    for (size_t i = 0; i < partial.order; i++)
        if (i != position)
            lower.axes[lower.order++] = partial.axes[i];
    return lower;
}

Node node_raise(Graph *graph, Node call, size_t axis) {
    const NodeInfo *info = node_info(graph, call);
    if (info->partial.order == PDEC_MAX_ORDER)
        return overflow(graph);
    return node_call(graph, info->op, info->index, partial_raise(info->partial, axis), info->operands, info->arity);
}
