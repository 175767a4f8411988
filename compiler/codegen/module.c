#include "codegen/module.h"

#include "base/memory.h"
#include "codegen/algebra.h"
#include "codegen/expression.h"

#include <stdlib.h>

enum {
    /* LLVM's optimising back end takes more than linear time in the length of a block. Longer routines come from large
     * sums and integrals, and take the quick one. */
    MOST_OPTIMISED_NODES = 800
};

static void finish(const Emitter *emitter, Value function, bool is_worth_optimising) {
    LLVMBuildRetVoid(emitter->builder);
    if (!is_worth_optimising) {
        emit_attribute(emitter, function, "noinline");
        emit_attribute(emitter, function, "optnone");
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
                           .frame_precision = layers->precision};
    finish(&wide, function, emit_routine(&wide, graph, map, &memory) <= MOST_OPTIMISED_NODES && !map->is_scalar);
    return function;
}

/* The adjoint has one argument more than the forward half, ahead of the last three. */
static Value emit_rule_half(const Emitter *emitter, const Graph *graph, const Rule *rule, bool is_adjoint) {
    const Routine *routine = is_adjoint ? &rule->adjoint : &rule->forward;
    Value p[8], function = emit_function(emitter, routine->name, is_adjoint ? "ppppppnn" : "pppppnn", p);
    Value coefficients = p[4 + is_adjoint], count = p[5 + is_adjoint], stride = p[6 + is_adjoint];
    const Loop cell = emit_loop(emitter, NULL, count, 1);
    Memory memory = {.bases = {[IN_SUMS] = emit_address(emitter, p[0], cell.index, stride),
                               [IN_UNITS] = emit_address(emitter, p[1], cell.index, stride),
                               [IN_SAVED] = emit_address(emitter, p[2], cell.index,
                                                         emit_size(emitter, rule->saved_count * emitter->vector_bytes)),
                               [IN_GATES] = emit_address(emitter, p[3], cell.index, stride),
                               [IN_GATE_ADJOINTS] = emit_address(emitter, p[4], cell.index, stride),
                               [IN_FRAME] = coefficients},
                     .frame_precision = emitter->precision};
    for (size_t space = 0; space < SPACE_COUNT; space++)
        memory.strides[space] = emit_size(emitter, emitter->vector_bytes);
    const size_t nodes = emit_routine(emitter, graph, routine, &memory);
    emit_end_loop(emitter, cell);
    finish(emitter, function, nodes <= (size_t)8 * MOST_OPTIMISED_NODES);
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

static Value emit_rule(const Emitter *emitter, const Graph *graph, const Rule *rule) {
    Value forward = emit_rule_half(emitter, graph, rule, false);
    Value adjoint = rule->has_adjoint ? emit_rule_half(emitter, graph, rule, true) : LLVMConstNull(emitter->pointer);
    return record(emitter, (Value[]){forward, adjoint, emit_size(emitter, rule->saved_count)}, 3);
}

void emit_module(const Emitter *emitter, const Plan *plan, const char *symbol) {
    const Graph *graph = plan->problem->graph;
    const Emitter wide = emitter_for(emitter, PDEC_F64, 0);
    Value *maps = PDEC_NEW(Value, plan->map_count), *rules = PDEC_NEW(Value, plan->rule_count);
    Value *outers = PDEC_NEW(Value, plan->outer_count), code[5];
    for (size_t i = 0; i < plan->map_count; i++)
        maps[i] = emit_map(emitter, graph, &plan->maps[i]);
    for (size_t i = 0; i < plan->rule_count; i++)
        rules[i] = emit_rule(emitter, graph, &plan->rules[i]);
    for (size_t i = 0; i < plan->outer_count; i++)
        outers[i] = emit_outer(emitter, plan->outers[i]);
    code[0] = emit_algebra(emitter);
    code[1] = emitter->precision == PDEC_F64 ? code[0] : emit_algebra(&wide);
    code[2] = table(emitter, "maps", maps, plan->map_count);
    code[3] = table(emitter, "rules", rules, plan->rule_count);
    code[4] = table(emitter, "outers", outers, plan->outer_count);
    constant(emitter, symbol, record(emitter, code, PDEC_LENGTH(code)), LLVMExternalLinkage);
}
