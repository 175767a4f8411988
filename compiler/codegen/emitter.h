/* A thin layer over LLVM's builder, for vectors of one kind: functions, loops, memory and arithmetic. */
#ifndef PDEC_CODEGEN_EMITTER_H
#define PDEC_CODEGEN_EMITTER_H

#include "codegen/target.h"

#include <llvm-c/Core.h>

typedef LLVMValueRef Value;

/* A vector may span several registers. LLVM then repeats each operation for all of them before it goes on to the next,
 * which hides the latency of a long chain. */
enum {
    MOST_PARTS = PDEC_CELLS_AT_ONCE,
    MOST_LANES = MOST_PARTS * PDEC_MAX_LANES
};

/* Small enough to copy: emitter_for gives one for other vectors that writes to the same place. */
typedef struct {
    const Target *target;
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMTypeRef pointer, size;
    PdecPrecision precision;
    size_t lanes, number_bytes, vector_bytes;
    LLVMTypeRef number, vector;
} Emitter;

/* With no `lanes`, as many as fill a register. */
Emitter emitter_for(const Emitter *emitter, PdecPrecision precision, size_t lanes);

/* Starts a private function that returns nothing. `signature` has a `p` for each pointer and an `n` for each size; the
 * arguments are put in `parameters`. */
Value emit_function(const Emitter *emitter, const char *name, const char *signature, Value *parameters);
void emit_attribute(const Emitter *emitter, Value function, const char *name, size_t value); /* 0 for a flag */

/* A variable on the stack, which ends up in a register. */
Value emit_local(const Emitter *emitter, Value initial);
Value emit_get(const Emitter *emitter, Value local);
void emit_set(const Emitter *emitter, Value local, Value value);

/* The address of room for some vectors on the stack. */
Value emit_array(const Emitter *emitter, size_t count);

LLVMBasicBlockRef emit_block(const Emitter *emitter);

/* The code up to emit_end_if runs where `condition` holds. */
LLVMBasicBlockRef emit_if(const Emitter *emitter, Value condition);
void emit_end_if(const Emitter *emitter, LLVMBasicBlockRef after);

typedef struct {
    Value counter, index, next;
    LLVMBasicBlockRef test, after;
} Loop;

/* Runs while `step` more fit below `end`, from where the local `counter` stands; nullptr starts at 0. */
Loop emit_loop(const Emitter *emitter, Value counter, Value end, size_t step);
void emit_end_loop(const Emitter *emitter, Loop loop);

Value emit_size(const Emitter *emitter, size_t size);

/* base + bytes, and base + index * stride. */
Value emit_offset(const Emitter *emitter, Value base, size_t bytes);
Value emit_address(const Emitter *emitter, Value base, Value index, Value stride);

Value emit_load(const Emitter *emitter, Value address);
void emit_store(const Emitter *emitter, Value address, Value vector);
void emit_prefetch(const Emitter *emitter, Value address);
Value emit_broadcast(const Emitter *emitter, Value address); /* one number into all lanes */
Value emit_number(const Emitter *emitter, double number);
Value emit_splat(const Emitter *emitter, Value constant);

/* Picks `count` lanes from the two vectors laid end to end. */
Value emit_shuffle(const Emitter *emitter, Value a, Value b, const size_t *lanes, size_t count);

/* One of `count` equal parts of a vector, and the vector that such parts make. `count` is a power of two. */
Value emit_part(const Emitter *emitter, Value whole, size_t part, size_t count);
Value emit_join(const Emitter *emitter, const Value *parts, size_t count);

Value emit_intrinsic(const Emitter *emitter, const char *name, Value *arguments, size_t count);
Value emit_fma(const Emitter *emitter, Value a, Value b, Value c); /* fused where the target can */
Value emit_abs(const Emitter *emitter, Value a);

#endif
