#include "symbolic/walk.h"

#include "base/memory.h"
#include "symbolic/operators.h"
#include "symbolic/store.h"

#include <math.h>
#include <stdlib.h>

/* Nodes that wait to be visited, the youngest on top. All users of a node are younger than it, so its copies leave the
 * heap together and no set of visited nodes is needed. */
typedef struct {
    Node *nodes;
    size_t count, capacity;
} Heap;

static void reserve(Heap *heap) {
    if (heap->count == heap->capacity) {
        heap->capacity = 2 * heap->capacity + 16;
        heap->nodes = pdec_reallocate(heap->nodes, heap->capacity, sizeof(Node));
    }
}

static void push(Heap *heap, Node node) {
    reserve(heap);
    size_t at = heap->count++;
    for (; at > 0 && heap->nodes[(at - 1) / 2] < node; at = (at - 1) / 2)
        heap->nodes[at] = heap->nodes[(at - 1) / 2];
    heap->nodes[at] = node;
}

static Node pop(Heap *heap) {
    const Node top = heap->nodes[0], last = heap->nodes[--heap->count];
    size_t at = 0;
    for (size_t child = 1; child < heap->count; child = 2 * at + 1) {
        child += child + 1 < heap->count && heap->nodes[child + 1] > heap->nodes[child];
        if (heap->nodes[child] <= last)
            break;
        heap->nodes[at] = heap->nodes[child];
        at = child;
    }
    heap->nodes[at] = last;
    return top;
}

Walk walk_create(const Graph *graph, const Node *roots, size_t root_count, WalkStop *stop, const void *context) {
    Heap waiting = {}, seen = {};
    for (size_t i = 0; i < root_count; i++)
        push(&waiting, roots[i]);
    while (waiting.count) {
        const Node node = pop(&waiting);
        if (seen.count && seen.nodes[seen.count - 1] == node)
            continue;
        reserve(&seen);
        seen.nodes[seen.count++] = node;
        const NodeInfo *info = node_info(graph, node);
        if (!stop || !stop(context, node))
            for (size_t i = 0; i < info->arity; i++)
                push(&waiting, info->operands[i]);
    }
    const Walk walk = {pdec_reallocate(waiting.nodes, seen.count, sizeof(Node)), seen.count};
    for (size_t i = 0; i < seen.count; i++)
        walk.nodes[i] = seen.nodes[seen.count - 1 - i];
    free(seen.nodes);
    return walk;
}

typedef struct {
    const Graph *graph;
    unsigned reads;
} Reading;

static bool reads_none(const void *context, Node node) {
    const Reading *reading = context;
    return !node_reads(reading->graph, node, reading->reads);
}

Walk walk_leaves(const Graph *graph, const Node *roots, size_t root_count, unsigned reads) {
    Walk walk = walk_create(graph, roots, root_count, reads_none, &(Reading){graph, reads});
    size_t kept = 0;
    for (size_t at = 0; at < walk.count; at++)
        if (op_reads(node_info(graph, walk.nodes[at])->op) & reads)
            walk.nodes[kept++] = walk.nodes[at];
    walk.count = kept;
    return walk;
}

static bool is_not_logic(const void *graph, Node node) {
    const Op op = node_info(graph, node)->op;
    return op != OP_AND && op != OP_OR && op != OP_NOT;
}

Walk walk_logic(const Graph *graph, Node condition) {
    return walk_create(graph, &condition, 1, is_not_logic, graph);
}

void walk_destroy(Walk *walk) {
    free(walk->nodes);
    *walk = (Walk){};
}

size_t walk_find(const Walk *walk, Node node) {
    size_t low = 0, high = walk->count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (walk->nodes[middle] < node)
            low = middle + 1;
        else
            high = middle;
    }
    return low < walk->count && walk->nodes[low] == node ? low : PDEC_NONE;
}

Node *walk_reach(Graph *graph, const Walk *walk, const Node *roots, size_t root_count, Node condition) {
    Node *reach = PDEC_NEW(Node, walk->count);
    for (size_t i = 0; i < root_count; i++)
        reach[walk_find(walk, roots[i])] = condition;
    for (size_t at = walk->count; at-- > 0;) {
        const NodeInfo *info = node_info(graph, walk->nodes[at]);
        for (size_t i = 0; i < info->arity; i++) {
            Node guard = NODE_ONE, *own = &reach[walk_find(walk, info->operands[i])];
            if (info->op == OP_IF && i > 0)
                guard = i == 1 ? info->operands[0] : node_unary(graph, OP_NOT, info->operands[0]);
            *own = node_binary(graph, OP_OR, *own, node_binary(graph, OP_AND, reach[at], guard));
        }
    }
    return reach;
}

static bool is_no_younger(const void *context, Node node) {
    return node <= *(const Node *)context;
}

bool node_contains(const Graph *graph, Node root, Node part) {
    Walk walk = walk_create(graph, &root, 1, is_no_younger, &part);
    const bool found = walk_find(&walk, part) != PDEC_NONE;
    walk_destroy(&walk);
    return found;
}

static Node rebuild_from(Graph *graph, const Walk *walk, const Node *images, Node node) {
    const NodeInfo *info = node_info(graph, node);
    Node operands[PDEC_MAX_ARITY] = {};
    bool changed = false;
    for (size_t i = 0; i < info->arity; i++) {
        operands[i] = images[walk_find(walk, info->operands[i])];
        changed |= operands[i] != info->operands[i];
    }
    return changed ? node_rebuild(graph, node, operands) : node;
}

void nodes_substitute(Graph *graph, Node *roots, size_t root_count, const Node *from, const Node *to, size_t count) {
    Node oldest = GRAPH_MAX_NODES;
    for (size_t i = 0; i < count; i++)
        oldest = from[i] < oldest ? from[i] : oldest;
    Walk walk = walk_create(graph, roots, root_count, is_no_younger, &oldest);
    Node *images = PDEC_NEW(Node, walk.count);
    bool *is_replaced = PDEC_NEW(bool, walk.count);
    for (size_t i = 0; i < count; i++) {
        const size_t at = walk_find(&walk, from[i]);
        if (at != PDEC_NONE) {
            images[at] = to[i];
            is_replaced[at] = true;
        }
    }
    for (size_t at = 0; at < walk.count; at++)
        if (!is_replaced[at])
            images[at] = walk.nodes[at] <= oldest ? walk.nodes[at] : rebuild_from(graph, &walk, images, walk.nodes[at]);
    for (size_t i = 0; i < root_count; i++)
        roots[i] = images[walk_find(&walk, roots[i])];
    free(images);
    free(is_replaced);
    walk_destroy(&walk);
}

Node node_substitute(Graph *graph, Node root, const Node *from, const Node *to, size_t count) {
    nodes_substitute(graph, &root, 1, from, to, count);
    return root;
}

double node_evaluate(const Graph *graph, Node root, LeafValue *value, const void *context) {
    Walk walk = walk_create(graph, &root, 1, nullptr, nullptr);
    double *values = PDEC_NEW(double, walk.count);
    double operands[PDEC_MAX_ARITY] = {};
    for (size_t at = 0; at < walk.count; at++) {
        const NodeInfo *info = node_info(graph, walk.nodes[at]);
        for (size_t i = 0; i < info->arity; i++)
            operands[i] = values[walk_find(&walk, info->operands[i])];
        if (info->op == OP_NUMBER)
            values[at] = info->number;
        else
            values[at] = info->op < OP_ADD ? value(context, info, operands) : operator_evaluate(info->op, operands);
    }
    const double result = values[walk.count - 1];
    free(values);
    walk_destroy(&walk);
    return result;
}

static double constant_value(const void *constants, const NodeInfo *leaf, const double *) {
    return leaf->op == OP_CONSTANT ? ((const double *)constants)[leaf->index] : NAN;
}

double node_of_constants(const Graph *graph, Node root, const double *constants) {
    return node_evaluate(graph, root, constant_value, constants);
}
