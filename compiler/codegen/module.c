#include "codegen/module.h"

#include "base/memory.h"
#include "codegen/algebra.h"
#include "codegen/expression.h"

#include <stdlib.h>

enum {
    /* LLVM's optimising back end takes more than linear time in the length of a block. Longer routines come from large
     * sums and integrals, and take the quick one. */
    MOST_OPTIMISED_NODES = 800,
    MOST_OPTIMISED_RULE_NODES = 8 * MOST_OPTIMISED_NODES /* a rule runs for each unit, a map for each point */
};

static void finish(const Emitter *emitter, Value function, bool is_worth_optimising) {
    LLVMBuildRetVoid(emitter->builder);
    /* Else registers are spilled across cache lines, or not, as the caller's stack happens to lie. */
    emit_attribute(emitter, function, "alignstack", emitter->target->vector_bytes);
    if (!is_worth_optimising) {
        emit_attribute(emitter, function, "noinline", 0);
        emit_attribute(emitter, function, "optnone", 0);
    }
}

static Value emit_map(const Emitter *layers, const Graph *graph, const Routine *map) {
    const Emitter wide = emitter_for(layers, PDEC_F64, map->is_scalar ? 1 : layers->lanes);
    Value p[6], function = emit_function(&wide, map->name, "ppnpnp", p), number = emit_size(&wide, sizeof(double));
    Value scalars =
        LLVMBuildLoad2(wide.builder, wide.pointer, emit_offset(&wide, p[0], offsetof(PdecContext, scalars)), "");
    const Memory memory = {.bases = {[IN_SCALARS] = scalars, [IN_COLUMNS] = p[1], [IN_ROWS] = p[3], [IN_FRAME] = p[5]},
                           .strides = {[IN_SCALARS] = number,
                                       [IN_COLUMNS] = LLVMBuildNUWMul(wide.builder, p[2], number, ""),
                                       [IN_ROWS] = LLVMBuildNUWMul(wide.builder, p[4], number, ""),
                                       [IN_FRAME] = emit_size(&wide, layers->vector_bytes)},
                           .context = p[0],
                           .frame_precision = layers->precision,
                           .parts = 1};
    finish(&wide, function, emit_routine(&wide, graph, map, &memory) <= MOST_OPTIMISED_NODES && !map->is_scalar);
    return function;
}

static Memory memory_of_cells(const Emitter *emitter, size_t parts) {
    Memory memory = {.frame_precision = emitter->precision, .parts = parts};
    for (size_t space = 0; space < SPACE_COUNT; space++)
        memory.strides[space] = emit_size(emitter, emitter->vector_bytes);
    return memory;
}

/* These functions are long chains of dependent operations, so several cells go through them side by side. The
 * arguments are the sums, the saved values, the constants, the bytes in a cell, and the number of cells. */
static Value emit_saver(const Emitter *emitter, const Graph *graph, const Routine *saver) {
    const size_t parts = MOST_PARTS;
    const Emitter joined = emitter_for(emitter, emitter->precision, parts * emitter->lanes);
    Value p[5], function = emit_function(emitter, saver->name, "pppnn", p);
    Memory memory = memory_of_cells(emitter, parts);
    memory.part_strides[IN_SUMS] = p[3];
    memory.part_strides[IN_SAVED] = emit_size(emitter, saver->store_count * emitter->vector_bytes);
    memory.part_strides[IN_FRAME] = emit_size(emitter, 0);
    const Loop cell =
        emit_loop(emitter, nullptr, LLVMBuildNUWAdd(emitter->builder, p[4], emit_size(emitter, parts - 1), ""), parts);
    memory.bases[IN_SUMS] = emit_address(emitter, p[0], cell.index, p[3]);
    memory.bases[IN_SAVED] = emit_address(emitter, p[1], cell.index, memory.part_strides[IN_SAVED]);
    memory.bases[IN_FRAME] = p[2];
    const size_t nodes = emit_routine(&joined, graph, saver, &memory);
    emit_end_loop(emitter, cell);
    finish(emitter, function, nodes <= MOST_OPTIMISED_NODES);
    return function;
}

/* The arguments of a PdecActivate. The first five are in the order of their spaces. */
enum {
    SUMS,
    GATES,
    UNITS,
    SLOPES,
    GATE_SLOPES,
    SAVED,
    COEFFICIENTS,
    STRIDE,
    COUNT,
    VECTORS,
    RULE_ARGUMENTS
};

static const char rule_signature[] = "pppppppnnn";

/* One loop takes the cells of all units, and goes round the vectors' coefficients as it does. An adjoint has no
 * `series` to start with. */
static size_t emit_cells(const Emitter *emitter, const Plan *plan, const Rule *rule, const Routine *series,
                         const Routine *routine, const Value *p) {
    LLVMBuilderRef builder = emitter->builder;
    Value cell_bytes = emit_size(emitter, rule->streams * emitter->vector_bytes);
    Value saved_bytes = emit_size(emitter, plan->savers[rule->saver].store_count * emitter->vector_bytes);
    Value coefficients = emit_local(emitter, p[COEFFICIENTS]);
    Value end = emit_address(emitter, p[COEFFICIENTS], p[VECTORS], p[STRIDE]);
    const Loop cell = emit_loop(emitter, nullptr, LLVMBuildNUWMul(builder, p[COUNT], p[VECTORS], ""), 1);
    Memory memory = memory_of_cells(emitter, 1);
    for (size_t i = SUMS; i <= GATE_SLOPES; i++)
        memory.bases[IN_SUMS + i] = emit_address(emitter, p[i], cell.index, cell_bytes);
    memory.bases[IN_SAVED] = emit_address(emitter, p[SAVED], cell.index, saved_bytes);
    memory.bases[IN_FRAME] = emit_get(emitter, coefficients);
    memory.bases[IN_SERIES] = series ? emit_array(emitter, series->store_count) : nullptr;
    size_t nodes = series ? emit_routine(emitter, plan->problem->graph, series, &memory) : 0;
    nodes += emit_routine(emitter, plan->problem->graph, routine, &memory);
    Value next = emit_address(emitter, memory.bases[IN_FRAME], emit_size(emitter, 1), p[STRIDE]);
    emit_set(emitter, coefficients,
             LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntEQ, next, end, ""), p[COEFFICIENTS], next, ""));
    emit_end_loop(emitter, cell);
    return nodes;
}

static void emit_bias_unit(const Emitter *emitter, Value unit, Value vectors, size_t streams) {
    const Loop vector = emit_loop(emitter, nullptr, vectors, 1);
    Value cell = emit_address(emitter, unit, vector.index, emit_size(emitter, streams * emitter->vector_bytes));
    for (size_t s = 0; s < streams; s++)
        emit_store(emitter, emit_offset(emitter, cell, s * emitter->vector_bytes), emit_number(emitter, s == 0));
    emit_end_loop(emitter, vector);
}

static Value emit_forward(const Emitter *emitter, const Plan *plan, const Rule *rule, const Routine *routine,
                          Value saver) {
    Value p[RULE_ARGUMENTS], function = emit_function(emitter, routine->name, rule_signature, p);
    Value cell_bytes = emit_size(emitter, rule->streams * emitter->vector_bytes);
    Value cells = LLVMBuildNUWMul(emitter->builder, p[COUNT], p[VECTORS], "");
    Value arguments[] = {p[SUMS], p[SAVED], p[COEFFICIENTS], cell_bytes, cells};
    LLVMBuildCall2(emitter->builder, LLVMGlobalGetValueType(saver), saver, arguments, PDEC_LENGTH(arguments), "");
    const size_t nodes = emit_cells(emitter, plan, rule, &rule->series, routine, p);
    emit_bias_unit(emitter, emit_address(emitter, p[UNITS], cells, cell_bytes), p[VECTORS], rule->streams);
    finish(emitter, function, nodes <= MOST_OPTIMISED_RULE_NODES);
    return function;
}

static Value emit_adjoint(const Emitter *emitter, const Plan *plan, const Rule *rule) {
    const Routine *routine = &plan->adjoints[rule->adjoint];
    Value p[RULE_ARGUMENTS], function = emit_function(emitter, routine->name, rule_signature, p);
    finish(emitter, function, emit_cells(emitter, plan, rule, nullptr, routine, p) <= MOST_OPTIMISED_RULE_NODES);
    return function;
}

static Value record(const Emitter *emitter, Value *fields, size_t count) {
    return LLVMConstStructInContext(emitter->context, fields, (unsigned)count, 0);
}

static Value constant(const Emitter *emitter, const char *name, Value value, LLVMLinkage linkage) {
    Value global = LLVMAddGlobal(emitter->module, LLVMTypeOf(value), name);
    LLVMSetInitializer(global, value);
    LLVMSetGlobalConstant(global, 1);
    LLVMSetLinkage(global, linkage);
    return global;
}

/* Takes over `items`. */
static Value table(const Emitter *emitter, const char *name, Value *items, size_t count) {
    Value array = LLVMConstArray2(count ? LLVMTypeOf(items[0]) : emitter->pointer, items, count);
    free(items);
    return constant(emitter, name, array, LLVMInternalLinkage);
}

static Value emit_algebra(const Emitter *emitter) {
    Value product = emit_product(emitter);
    return record(emitter, (Value[]){emit_size(emitter, emitter->lanes), product, emit_transpose(emitter)}, 3);
}

/* `adjoints` keeps those that are emitted already. */
static Value emit_rule(const Emitter *emitter, const Plan *plan, const Rule *rule, Value saver, Value *adjoints) {
    Value none = LLVMConstNull(emitter->pointer);
    Value fields[] = {emit_forward(emitter, plan, rule, &rule->forward, saver), none, none,
                      emit_size(emitter, plan->savers[rule->saver].store_count)};
    if (rule->adjoint != PDEC_NONE) {
        if (!adjoints[rule->adjoint])
            adjoints[rule->adjoint] = emit_adjoint(emitter, plan, rule);
        fields[1] = emit_forward(emitter, plan, rule, &rule->tracing, saver);
        fields[2] = adjoints[rule->adjoint];
    }
    return record(emitter, fields, PDEC_LENGTH(fields));
}

static Value emit_rules(const Emitter *emitter, const Plan *plan) {
    Value *savers = PDEC_NEW(Value, plan->saver_count), *adjoints = PDEC_NEW(Value, plan->adjoint_count);
    Value *rules = PDEC_NEW(Value, plan->rule_count);
    for (size_t i = 0; i < plan->saver_count; i++)
        savers[i] = emit_saver(emitter, plan->problem->graph, &plan->savers[i]);
    for (size_t i = 0; i < plan->rule_count; i++)
        rules[i] = emit_rule(emitter, plan, &plan->rules[i], savers[plan->rules[i].saver], adjoints);
    free(savers);
    free(adjoints);
    return table(emitter, "rules", rules, plan->rule_count);
}

void emit_module(const Emitter *emitter, const Plan *plan, const char *symbol) {
    const Graph *graph = plan->problem->graph;
    const Emitter wide = emitter_for(emitter, PDEC_F64, 0);
    Value *maps = PDEC_NEW(Value, plan->map_count);
    Value *outers = PDEC_NEW(Value, plan->outer_count), code[5];
    for (size_t i = 0; i < plan->map_count; i++)
        maps[i] = emit_map(emitter, graph, &plan->maps[i]);
    for (size_t i = 0; i < plan->outer_count; i++)
        outers[i] = emit_outer(emitter, plan->outers[i]);
    code[0] = emit_algebra(emitter);
    code[1] = emitter->precision == PDEC_F64 ? code[0] : emit_algebra(&wide);
    code[2] = table(emitter, "maps", maps, plan->map_count);
    code[3] = emit_rules(emitter, plan);
    code[4] = table(emitter, "outers", outers, plan->outer_count);
    constant(emitter, symbol, record(emitter, code, PDEC_LENGTH(code)), LLVMExternalLinkage);
}
