#include "codegen/emitter.h"

#include <string.h>

enum {
    MOST_PARAMETERS = 10
};

Emitter emitter_for(const Emitter *emitter, PdecPrecision precision, size_t lanes) {
    Emitter other = *emitter;
    other.precision = precision;
    other.number_bytes = precision == PDEC_F32 ? sizeof(float) : sizeof(double);
    other.lanes = lanes ? lanes : emitter->target->vector_bytes / other.number_bytes;
    other.vector_bytes = other.lanes * other.number_bytes;
    other.number = (precision == PDEC_F32 ? LLVMFloatTypeInContext : LLVMDoubleTypeInContext)(emitter->context);
    other.vector = LLVMVectorType(other.number, (unsigned)other.lanes);
    return other;
}

void emit_attribute(const Emitter *emitter, Value function, const char *name, size_t value) {
    const unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    LLVMAddAttributeAtIndex(function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
                            LLVMCreateEnumAttribute(emitter->context, kind, value));
}

Value emit_function(const Emitter *emitter, const char *name, const char *signature, Value *parameters) {
    LLVMTypeRef types[MOST_PARAMETERS];
    const unsigned count = (unsigned)strlen(signature);
    for (unsigned i = 0; i < count; i++)
        types[i] = signature[i] == 'p' ? emitter->pointer : emitter->size;
    Value function = LLVMAddFunction(emitter->module, name,
                                     LLVMFunctionType(LLVMVoidTypeInContext(emitter->context), types, count, 0));
    LLVMSetLinkage(function, LLVMInternalLinkage);
    emit_attribute(emitter, function, "nounwind", 0);
    /* Left to itself, LLVM splits 512-bit vectors in two. */
    LLVMAddTargetDependentFunctionAttr(function, "min-legal-vector-width", "512");
    LLVMAddTargetDependentFunctionAttr(function, "prefer-vector-width", "512");
    LLVMGetParams(function, parameters);
    LLVMPositionBuilderAtEnd(emitter->builder, LLVMAppendBasicBlockInContext(emitter->context, function, ""));
    return function;
}

static Value current_function(const Emitter *emitter) {
    return LLVMGetBasicBlockParent(LLVMGetInsertBlock(emitter->builder));
}

Value emit_local(const Emitter *emitter, Value initial) {
    LLVMBasicBlockRef here = LLVMGetInsertBlock(emitter->builder);
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(current_function(emitter));
    LLVMPositionBuilder(emitter->builder, entry, LLVMGetFirstInstruction(entry));
    Value local = LLVMBuildAlloca(emitter->builder, LLVMTypeOf(initial), "");
    LLVMPositionBuilderAtEnd(emitter->builder, here);
    emit_set(emitter, local, initial);
    return local;
}

Value emit_array(const Emitter *emitter, size_t count) {
    return emit_local(emitter, LLVMGetPoison(LLVMArrayType2(emitter->vector, count)));
}

Value emit_get(const Emitter *emitter, Value local) {
    return LLVMBuildLoad2(emitter->builder, LLVMGetAllocatedType(local), local, "");
}

void emit_set(const Emitter *emitter, Value local, Value value) {
    LLVMBuildStore(emitter->builder, value, local);
}

LLVMBasicBlockRef emit_block(const Emitter *emitter) {
    return LLVMAppendBasicBlockInContext(emitter->context, current_function(emitter), "");
}

LLVMBasicBlockRef emit_if(const Emitter *emitter, Value condition) {
    LLVMBasicBlockRef body = emit_block(emitter), after = emit_block(emitter);
    LLVMBuildCondBr(emitter->builder, condition, body, after);
    LLVMPositionBuilderAtEnd(emitter->builder, body);
    return after;
}

void emit_end_if(const Emitter *emitter, LLVMBasicBlockRef after) {
    LLVMBuildBr(emitter->builder, after);
    LLVMPositionBuilderAtEnd(emitter->builder, after);
}

Loop emit_loop(const Emitter *emitter, Value counter, Value end, size_t step) {
    Loop loop = {.counter = counter ? counter : emit_local(emitter, emit_size(emitter, 0)),
                 .test = emit_block(emitter)};
    emit_end_if(emitter, loop.test);
    loop.index = emit_get(emitter, loop.counter);
    loop.next = LLVMBuildNUWAdd(emitter->builder, loop.index, emit_size(emitter, step), "");
    loop.after = emit_if(emitter, step == 1 ? LLVMBuildICmp(emitter->builder, LLVMIntNE, loop.index, end, "")
                                            : LLVMBuildICmp(emitter->builder, LLVMIntULE, loop.next, end, ""));
    return loop;
}

void emit_end_loop(const Emitter *emitter, Loop loop) {
    emit_set(emitter, loop.counter, loop.next);
    LLVMBuildBr(emitter->builder, loop.test);
    LLVMPositionBuilderAtEnd(emitter->builder, loop.after);
}

Value emit_size(const Emitter *emitter, size_t size) {
    return LLVMConstInt(emitter->size, size, 0);
}

static Value advance(const Emitter *emitter, Value base, Value bytes) {
    return LLVMBuildInBoundsGEP2(emitter->builder, LLVMInt8TypeInContext(emitter->context), base, &bytes, 1, "");
}

Value emit_offset(const Emitter *emitter, Value base, size_t bytes) {
    return bytes ? advance(emitter, base, emit_size(emitter, bytes)) : base;
}

Value emit_address(const Emitter *emitter, Value base, Value index, Value stride) {
    return advance(emitter, base, LLVMBuildNUWMul(emitter->builder, index, stride, ""));
}

Value emit_load(const Emitter *emitter, Value address) {
    Value load = LLVMBuildLoad2(emitter->builder, emitter->vector, address, "");
    LLVMSetAlignment(load, (unsigned)emitter->number_bytes);
    return load;
}

void emit_store(const Emitter *emitter, Value address, Value vector) {
    LLVMSetAlignment(LLVMBuildStore(emitter->builder, vector, address), (unsigned)emitter->number_bytes);
}

Value emit_shuffle(const Emitter *emitter, Value a, Value b, const size_t *lanes, size_t count) {
    Value mask[MOST_LANES];
    for (size_t i = 0; i < count; i++)
        mask[i] = LLVMConstInt(LLVMInt32TypeInContext(emitter->context), lanes[i], 0);
    return LLVMBuildShuffleVector(emitter->builder, a, b, LLVMConstVector(mask, (unsigned)count), "");
}

static Value run_of_lanes(const Emitter *emitter, Value a, Value b, size_t first, size_t count) {
    size_t lanes[MOST_LANES];
    for (size_t i = 0; i < count; i++)
        lanes[i] = first + i;
    return emit_shuffle(emitter, a, b, lanes, count);
}

Value emit_part(const Emitter *emitter, Value whole, size_t part, size_t count) {
    const size_t lanes = emitter->lanes / count;
    return count == 1 ? whole : run_of_lanes(emitter, whole, whole, part * lanes, lanes);
}

Value emit_join(const Emitter *emitter, const Value *parts, size_t count) {
    if (count == 1)
        return parts[0];
    Value low = emit_join(emitter, parts, count / 2), high = emit_join(emitter, parts + count / 2, count / 2);
    return run_of_lanes(emitter, low, high, 0, (size_t)2 * LLVMGetVectorSize(LLVMTypeOf(low)));
}

Value emit_broadcast(const Emitter *emitter, Value address) {
    Value number = LLVMBuildLoad2(emitter->builder, emitter->number, address, "");
    Value first =
        LLVMBuildInsertElement(emitter->builder, LLVMGetPoison(emitter->vector), number, emit_size(emitter, 0), "");
    return emit_shuffle(emitter, first, LLVMGetPoison(emitter->vector), (const size_t[MOST_LANES]){}, emitter->lanes);
}

Value emit_splat(const Emitter *emitter, Value constant) {
    Value lanes[MOST_LANES];
    for (size_t i = 0; i < emitter->lanes; i++)
        lanes[i] = constant;
    return LLVMConstVector(lanes, (unsigned)emitter->lanes);
}

Value emit_number(const Emitter *emitter, double number) {
    return emit_splat(emitter, LLVMConstReal(emitter->number, number));
}

Value emit_intrinsic(const Emitter *emitter, const char *name, Value *arguments, size_t count) {
    LLVMTypeRef type = LLVMTypeOf(arguments[0]);
    Value function = LLVMGetIntrinsicDeclaration(emitter->module, LLVMLookupIntrinsicID(name, strlen(name)), &type, 1);
    return LLVMBuildCall2(emitter->builder, LLVMGlobalGetValueType(function), function, arguments, (unsigned)count, "");
}

void emit_prefetch(const Emitter *emitter, Value address) {
    LLVMTypeRef flag = LLVMInt32TypeInContext(emitter->context);
    Value for_reading = LLVMConstInt(flag, 0, false), into_first_cache = LLVMConstInt(flag, 3, false),
          as_data = LLVMConstInt(flag, 1, false);
    emit_intrinsic(emitter, "llvm.prefetch", (Value[]){address, for_reading, into_first_cache, as_data}, 4);
}

Value emit_fma(const Emitter *emitter, Value a, Value b, Value c) {
    return emit_intrinsic(emitter, "llvm.fmuladd", (Value[]){a, b, c}, 3);
}

Value emit_abs(const Emitter *emitter, Value a) {
    return emit_intrinsic(emitter, "llvm.fabs", &a, 1);
}
