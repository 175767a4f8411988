#include "codegen/expression.h"

#include "base/memory.h"
#include "codegen/elementary.h"
#include "plan/routine.h"
#include "symbolic/operators.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_MULTIPLIED_POWER = 64,
    BLOCK_NODES = 128 /* LLVM schedules a block in quadratic time */
};

typedef struct {
    const Emitter *emitter;
    const Graph *graph;
    const Memory *memory;
    Access *loads; /* by node */
    size_t load_count;
    Walk walk;
    Value *values;   /* beside the walk: a vector of numbers, or a mask for a condition */
    size_t *depths;  /* likewise: the longest chain of operations below */
    size_t *pending; /* a stack of positions in the walk */
    size_t computed;
} Emission;

static int compare_accesses(const void *a, const void *b) {
    const Node left = ((const Access *)a)->node, right = ((const Access *)b)->node;
    return (left > right) - (left < right);
}

static const Access *load_of(const Emission *emission, Node node) {
    return bsearch(&(Access){.node = node}, emission->loads, emission->load_count, sizeof(Access), compare_accesses);
}

static bool is_loaded(const void *emission, Node node) {
    return load_of(emission, node) != nullptr;
}

/* ---- Memory ---- */

static Value address_of(const Emission *emission, const Access *access, size_t part) {
    const Emitter *emitter = emission->emitter;
    const Memory *memory = emission->memory;
    Value base = memory->bases[access->space];
    if (part)
        base = emit_address(emitter, base, emit_size(emitter, part), memory->part_strides[access->space]);
    return emit_address(emitter, base, emit_size(emitter, access->index), memory->strides[access->space]);
}

static Emitter keeper_of(const Emission *emission, const Access *access) {
    const Emitter *emitter = emission->emitter;
    return emitter_for(emitter, access->space == IN_FRAME ? emission->memory->frame_precision : emitter->precision,
                       emitter->lanes / emission->memory->parts);
}

static Value load(const Emission *emission, const Access *access) {
    const Emitter keeper = keeper_of(emission, access);
    Value parts[MOST_PARTS];
    for (size_t part = 0; part < emission->memory->parts; part++)
        parts[part] =
            (access->space == IN_SCALARS ? emit_broadcast : emit_load)(&keeper, address_of(emission, access, part));
    return LLVMBuildFPCast(keeper.builder, emit_join(&keeper, parts, emission->memory->parts),
                           emission->emitter->vector, "");
}

/* Each use loads anew, which keeps long routines within the registers; in short ones LLVM merges the loads. */
static Value value_of(const Emission *emission, Node node) {
    Value value = emission->values[walk_find(&emission->walk, node)];
    return value ? value : load(emission, load_of(emission, node));
}

static Value number_of(const Emission *emission, Node node) {
    const Emitter *emitter = emission->emitter;
    Value value = value_of(emission, node);
    return LLVMTypeOf(value) == emitter->vector ? value : LLVMBuildUIToFP(emitter->builder, value, emitter->vector, "");
}

static Value mask_of(const Emission *emission, Node node) {
    const Emitter *emitter = emission->emitter;
    Value value = value_of(emission, node);
    return LLVMTypeOf(value) == emitter->vector
               ? LLVMBuildFCmp(emitter->builder, LLVMRealUNE, value, emit_number(emitter, 0), "")
               : value;
}

/* ---- Operators ---- */

static Value integer_power(const Emitter *emitter, Value base, unsigned exponent) {
    if (exponent <= 1)
        return exponent ? base : emit_number(emitter, 1);
    Value rest = integer_power(emitter, LLVMBuildFMul(emitter->builder, base, base, ""), exponent / 2);
    return exponent % 2 ? LLVMBuildFMul(emitter->builder, rest, base, "") : rest;
}

static Value power(const Emitter *emitter, Value *x, const NodeInfo *exponent) {
    const double size = fabs(exponent->number);
    if (exponent->op != OP_NUMBER || size > MOST_MULTIPLIED_POWER || 2 * size != floor(2 * size))
        return emit_library_call(emitter, "pow", x, 2);
    Value value = integer_power(emitter, x[0], (unsigned)size);
    if (size != floor(size))
        value = LLVMBuildFMul(emitter->builder, value, emit_intrinsic(emitter, "llvm.sqrt", x, 1), "");
    return exponent->number < 0 ? LLVMBuildFDiv(emitter->builder, emit_number(emitter, 1), value, "") : value;
}

static Value sign(const Emitter *emitter, Value x) {
    Value unit = emit_intrinsic(emitter, "llvm.copysign", (Value[]){emit_number(emitter, 1), x}, 2);
    return LLVMBuildSelect(emitter->builder,
                           LLVMBuildFCmp(emitter->builder, LLVMRealONE, x, emit_number(emitter, 0), ""), unit, x, "");
}

static Value modulo(const Emitter *emitter, const Value *x) {
    Value turns = emit_intrinsic(emitter, "llvm.floor", (Value[]){LLVMBuildFDiv(emitter->builder, x[0], x[1], "")}, 1);
    return LLVMBuildFSub(emitter->builder, x[0], LLVMBuildFMul(emitter->builder, x[1], turns, ""), "");
}

/* A NaN on either side comes through. */
static Value extreme(const Emitter *emitter, const Value *x, LLVMRealPredicate first_wins) {
    LLVMBuilderRef builder = emitter->builder;
    Value wins = LLVMBuildOr(builder, LLVMBuildFCmp(builder, first_wins, x[0], x[1], ""),
                             LLVMBuildFCmp(builder, LLVMRealUNO, x[0], x[0], ""), "");
    return LLVMBuildSelect(builder, wins, x[0], x[1], "");
}

/* A hidden unit needs less of a function than a map does: moderate arguments, and small absolute errors. */
static Value function_of_unit(const Emitter *emitter, const NodeInfo *info, Value *x) {
    switch (info->op) {
    case OP_SIN:
    case OP_COS:
        return emit_sine(emitter, x[0], info->op == OP_COS);
    case OP_EXP:
        return emit_exp(emitter, x[0]);
    case OP_ERFC:
        return emit_erfc(emitter, x[0]);
    default:
        return emit_library_call(emitter, operator_info(info->op)->name, x, info->arity);
    }
}

static Value function(const Emission *emission, const NodeInfo *info, Value *x) {
    const Emitter *emitter = emission->emitter;
    switch (info->op) {
    case OP_SQRT:
        return emit_intrinsic(emitter, "llvm.sqrt", x, 1);
    case OP_FLOOR:
        return emit_intrinsic(emitter, "llvm.floor", x, 1);
    case OP_ABS:
        return emit_abs(emitter, x[0]);
    case OP_SIGN:
        return sign(emitter, x[0]);
    case OP_MOD:
        return modulo(emitter, x);
    case OP_MIN:
    case OP_MAX:
        return extreme(emitter, x, info->op == OP_MIN ? LLVMRealOLE : LLVMRealOGE);
    case OP_TANH:
        return emit_tanh(emitter, x[0]);
    case OP_SIGMOID:
        return emit_sigmoid(emitter, x[0]);
    case OP_SOFTPLUS:
        return emit_softplus(emitter, x[0]);
    default:
        return emission->memory->context ? emit_library_call(emitter, operator_info(info->op)->name, x, info->arity)
                                         : function_of_unit(emitter, info, x);
    }
}

/* Only rules may fuse a product with a sum: in a map, the user's a*b - c*d keeps its own rounding. */
static Value fusible(const Emission *emission, Value value) {
    if (!emission->memory->context && LLVMIsAInstruction(value))
        LLVMSetFastMathFlags(value, LLVMFastMathAllowContract);
    return value;
}

static Value arithmetic(const Emission *emission, const NodeInfo *info) {
    LLVMBuilderRef builder = emission->emitter->builder;
    Value x[2] = {number_of(emission, info->operands[0]), number_of(emission, info->operands[info->arity - 1])};
    switch (info->op) {
    case OP_ADD:
        return fusible(emission, LLVMBuildFAdd(builder, x[0], x[1], ""));
    case OP_SUBTRACT:
        return fusible(emission, LLVMBuildFSub(builder, x[0], x[1], ""));
    case OP_MULTIPLY:
        return fusible(emission, LLVMBuildFMul(builder, x[0], x[1], ""));
    case OP_DIVIDE:
        return LLVMBuildFDiv(builder, x[0], x[1], "");
    case OP_NEGATE:
        return LLVMBuildFNeg(builder, x[0], "");
    case OP_POWER:
        return power(emission->emitter, x, node_info(emission->graph, info->operands[1]));
    case OP_LESS:
        return LLVMBuildFCmp(builder, LLVMRealOLT, x[0], x[1], "");
    case OP_AT_MOST:
        return LLVMBuildFCmp(builder, LLVMRealOLE, x[0], x[1], "");
    case OP_EQUAL:
        return LLVMBuildFCmp(builder, LLVMRealOEQ, x[0], x[1], "");
    default:
        return function(emission, info, x);
    }
}

static Value context_field(const Emission *emission, size_t offset) {
    const Emitter *emitter = emission->emitter;
    return LLVMBuildLoad2(emitter->builder, emitter->pointer, emit_offset(emitter, emission->memory->context, offset),
                          "");
}

/* The arguments and then the result pass through an array on the stack. */
static Value external(const Emission *emission, const NodeInfo *info) {
    const Emitter *emitter = emission->emitter;
    Value array = emit_array(emitter, info->arity + 1);
    for (size_t i = 0; i < info->arity; i++)
        emit_store(emitter, emit_offset(emitter, array, i * emitter->vector_bytes),
                   number_of(emission, info->operands[i]));
    Value bytes = LLVMConstStringInContext2(emitter->context, (const char *)&info->partial, sizeof info->partial, 1);
    Value partial = LLVMAddGlobal(emitter->module, LLVMTypeOf(bytes), "partial");
    LLVMSetInitializer(partial, bytes);
    LLVMSetGlobalConstant(partial, 1);
    LLVMSetLinkage(partial, LLVMPrivateLinkage);
    Value result = emit_offset(emitter, array, info->arity * emitter->vector_bytes);
    Value arguments[] = {context_field(emission, offsetof(PdecContext, externals)),
                         emit_size(emitter, info->index),
                         partial,
                         array,
                         result,
                         emit_size(emitter, emitter->lanes)};
    LLVMTypeRef types[PDEC_LENGTH(arguments)];
    for (size_t i = 0; i < PDEC_LENGTH(arguments); i++)
        types[i] = LLVMTypeOf(arguments[i]);
    LLVMBuildCall2(emitter->builder,
                   LLVMFunctionType(LLVMVoidTypeInContext(emitter->context), types, PDEC_LENGTH(types), 0),
                   context_field(emission, offsetof(PdecContext, call)), arguments, PDEC_LENGTH(arguments), "");
    return emit_load(emitter, result);
}

static Value compute(const Emission *emission, const NodeInfo *info) {
    LLVMBuilderRef builder = emission->emitter->builder;
    const Node *x = info->operands;
    if (info->op == OP_NUMBER)
        return emit_number(emission->emitter, info->number);
    if (info->op == OP_EXTERNAL)
        return external(emission, info);
    if (info->op != OP_IF && info->op != OP_AND && info->op != OP_OR && info->op != OP_NOT)
        return arithmetic(emission, info);
    Value mask = mask_of(emission, x[0]);
    if (info->op == OP_NOT)
        return LLVMBuildNot(builder, mask, "");
    if (info->op != OP_IF)
        return LLVMBuildBinOp(builder, info->op == OP_AND ? LLVMAnd : LLVMOr, mask, mask_of(emission, x[1]), "");
    Value taken = number_of(emission, x[1]);
    return LLVMBuildSelect(builder, mask, taken, number_of(emission, x[2]), "");
}

/* ---- Order ---- */

static void measure_depths(const Emission *emission) {
    for (size_t at = 0; at < emission->walk.count; at++) {
        const NodeInfo *info = node_info(emission->graph, emission->walk.nodes[at]);
        const size_t arity = is_loaded(emission, emission->walk.nodes[at]) ? 0 : info->arity;
        for (size_t i = 0; i < arity; i++)
            emission->depths[at] =
                pdec_max(emission->depths[at], emission->depths[walk_find(&emission->walk, info->operands[i])] + 1);
    }
}

static bool is_ready(const Emission *emission, size_t at) {
    return emission->values[at] || is_loaded(emission, emission->walk.nodes[at]);
}

/* The deepest operand that is still to be computed, or PDEC_NONE. Taking it first keeps few values waiting. */
static size_t next_operand(const Emission *emission, const NodeInfo *info) {
    size_t next = PDEC_NONE;
    for (size_t i = 0; i < info->arity; i++) {
        const size_t at = walk_find(&emission->walk, info->operands[i]);
        if (!is_ready(emission, at) && (next == PDEC_NONE || emission->depths[at] > emission->depths[next]))
            next = at;
    }
    return next;
}

static void count_node(Emission *emission) {
    if (++emission->computed % BLOCK_NODES == 0)
        emit_end_if(emission->emitter, emit_block(emission->emitter));
}

static Value demand(Emission *emission, Node root) {
    emission->pending[0] = walk_find(&emission->walk, root);
    for (size_t count = !is_ready(emission, emission->pending[0]); count > 0;) {
        const size_t at = emission->pending[count - 1];
        const NodeInfo *info = node_info(emission->graph, emission->walk.nodes[at]);
        const size_t operand = next_operand(emission, info);
        if (operand != PDEC_NONE) {
            emission->pending[count++] = operand;
            continue;
        }
        emission->values[at] = compute(emission, info);
        count_node(emission);
        count--;
    }
    return number_of(emission, root);
}

static void store(Emission *emission, const Access *access, Value value) {
    const Emitter keeper = keeper_of(emission, access);
    for (size_t part = 0; part < emission->memory->parts; part++) {
        Value piece = emit_part(emission->emitter, value, part, emission->memory->parts);
        piece = LLVMBuildFPCast(keeper.builder, piece, keeper.vector, "");
        emit_store(&keeper, address_of(emission, access, part), piece);
    }
    count_node(emission);
}

/* A rule stores only once all is computed, since LLVM merges no loads across a store. */
static void emit_stores(Emission *emission, const Routine *routine) {
    Value *results = PDEC_NEW(Value, routine->store_count);
    const size_t together = emission->memory->context ? 1 : routine->store_count;
    for (size_t first = 0; first < routine->store_count; first += together) {
        for (size_t i = first; i < first + together; i++)
            results[i] = demand(emission, routine->stores[i].node);
        for (size_t i = first; i < first + together; i++)
            store(emission, &routine->stores[i], results[i]);
    }
    free(results);
}

size_t emit_routine(const Emitter *emitter, const Graph *graph, const Routine *routine, const Memory *memory) {
    Emission emission = {emitter, graph, memory, PDEC_NEW(Access, routine->load_count),
                         .load_count = routine->load_count};
    for (size_t i = 0; i < routine->load_count; i++)
        emission.loads[i] = routine->loads[i];
    qsort(emission.loads, emission.load_count, sizeof(Access), compare_accesses);
    emission.walk = routine_walk(graph, routine, is_loaded, &emission);
    emission.values = PDEC_NEW(Value, emission.walk.count);
    emission.depths = PDEC_NEW(size_t, emission.walk.count);
    emission.pending = PDEC_NEW(size_t, emission.walk.count);
    measure_depths(&emission);
    emit_stores(&emission, routine);
    free(emission.loads);
    free(emission.values);
    free(emission.depths);
    free(emission.pending);
    walk_destroy(&emission.walk);
    return emission.computed;
}
