#include "codegen/algebra.h"

#include "base/memory.h"

#include <stdlib.h>

enum {
    MOST_ROWS = 8,   /* of a block: each takes an address register */
    MOST_VECTORS = 4 /* of a block */
};

/* ---- The product ---- */

typedef struct {
    Value base, stride;
} Matrix;

typedef struct {
    Matrix c, a, b;
    Value rows, depth, vectors, accumulate;
} Product;

static Value row_of(const Emitter *emitter, Matrix matrix, Value first, size_t row) {
    return emit_address(emitter, emit_address(emitter, matrix.base, first, matrix.stride), emit_size(emitter, row),
                        matrix.stride);
}

/* A part of the result whose sums stay in registers. */
typedef struct {
    Value first; /* row */
    size_t rows, vectors;
} Block;

/* Adds the terms at depth `k`, by broadcasting numbers of `a` against vectors of `b`. A sum that is still nullptr
 * starts with its term, which is quicker than clearing it first. */
static void emit_terms(const Emitter *emitter, const Product *product, Block block, Value k, Value *sums) {
    Value b[MOST_VECTORS], b_row = emit_address(emitter, product->b.base, k, product->b.stride);
    for (size_t v = 0; v < block.vectors; v++)
        b[v] = emit_load(emitter, emit_offset(emitter, b_row, v * emitter->vector_bytes));
    for (size_t r = 0; r < block.rows; r++) {
        Value a_row = row_of(emitter, product->a, block.first, r);
        Value weight =
            emit_broadcast(emitter, emit_address(emitter, a_row, k, emit_size(emitter, emitter->number_bytes)));
        for (size_t v = 0; v < block.vectors; v++) {
            Value *sum = &sums[r * block.vectors + v];
            if (*sum)
                emit_set(emitter, *sum, emit_fma(emitter, weight, b[v], emit_get(emitter, *sum)));
            else
                *sum = emit_local(emitter, LLVMBuildFMul(emitter->builder, weight, b[v], ""));
        }
    }
}

static void add_to_local(const Emitter *emitter, Value local, Value term) {
    emit_set(emitter, local, LLVMBuildFAdd(emitter->builder, emit_get(emitter, local), term, ""));
}

/* One row has too few sums to hide the latency of adding, so it keeps two of each, for alternate terms. */
static void emit_pairs_of_terms(const Emitter *emitter, const Product *product, Block block, Value counter,
                                Value *sums) {
    Value others[MOST_VECTORS];
    for (size_t v = 0; v < block.vectors; v++)
        others[v] = emit_local(emitter, emit_number(emitter, 0));
    const Loop k = emit_loop(emitter, counter, product->depth, 2);
    emit_terms(emitter, product, block, k.index, others);
    emit_terms(emitter, product, block, LLVMBuildNUWAdd(emitter->builder, k.index, emit_size(emitter, 1), ""), sums);
    emit_end_loop(emitter, k);
    for (size_t v = 0; v < block.vectors; v++)
        add_to_local(emitter, sums[v], emit_get(emitter, others[v]));
}

static void emit_block_sums(const Emitter *emitter, const Product *product, Block block, Value *sums) {
    emit_terms(emitter, product, block, emit_size(emitter, 0), sums);
    Value counter = emit_local(emitter, emit_size(emitter, 1));
    if (block.rows == 1)
        emit_pairs_of_terms(emitter, product, block, counter, sums);
    const Loop k = emit_loop(emitter, counter, product->depth, 1);
    emit_terms(emitter, product, block, k.index, sums);
    emit_end_loop(emitter, k);
}

/* Where a block's sum number `i` goes. */
static Value result_of(const Emitter *emitter, const Product *product, Block block, size_t i) {
    return emit_offset(emitter, row_of(emitter, product->c, block.first, i / block.vectors),
                       i % block.vectors * emitter->vector_bytes);
}

static LLVMBasicBlockRef emit_if_accumulating(const Emitter *emitter, const Product *product) {
    return emit_if(emitter, LLVMBuildICmp(emitter->builder, LLVMIntNE, product->accumulate, emit_size(emitter, 0), ""));
}

/* A result that is added to may lie far out in memory, so it is sent for before the sums are worked out. */
static void emit_fetch(const Emitter *emitter, const Product *product, Block block) {
    LLVMBasicBlockRef after = emit_if_accumulating(emitter, product);
    for (size_t i = 0; i < block.rows * block.vectors; i++)
        emit_prefetch(emitter, result_of(emitter, product, block, i));
    emit_end_if(emitter, after);
}

static void emit_blocks(const Emitter *emitter, const Product *product, Value counter, size_t rows, size_t vectors) {
    const Loop loop = emit_loop(emitter, counter, product->rows, rows);
    const Block block = {loop.index, rows, vectors};
    Value sums[MOST_ROWS * MOST_VECTORS] = {nullptr}, addresses[MOST_ROWS * MOST_VECTORS];
    const size_t count = rows * vectors;
    emit_fetch(emitter, product, block);
    emit_block_sums(emitter, product, block, sums);
    for (size_t i = 0; i < count; i++)
        addresses[i] = result_of(emitter, product, block, i);
    LLVMBasicBlockRef after = emit_if_accumulating(emitter, product);
    for (size_t i = 0; i < count; i++)
        add_to_local(emitter, sums[i], emit_load(emitter, addresses[i]));
    emit_end_if(emitter, after);
    for (size_t i = 0; i < count; i++)
        emit_store(emitter, addresses[i], emit_get(emitter, sums[i]));
    emit_end_loop(emitter, loop);
}

static Value begin_product(const Emitter *emitter, const char *name, Product *product, Value *p) {
    Value function = emit_function(emitter, name, "pnpnpnnnnn", p);
    *product = (Product){{p[0], p[1]}, {p[2], p[3]}, {p[4], p[5]}, p[6], p[7], p[8], p[9]};
    return function;
}

/* The product for a fixed number of vectors: the tallest blocks that fit, then shorter ones for the rest. */
static Value emit_strip(const Emitter *emitter, size_t vectors) {
    Product product;
    Value parameters[10], function = begin_product(emitter, "product_strip", &product, parameters);
    Value counter = emit_local(emitter, emit_size(emitter, 0));
    size_t rows =
        pdec_min((emitter->target->registers - 1) / vectors - 1, emitter->target->registers * 3 / 4 / vectors);
    for (rows = pdec_min(rows, MOST_ROWS); rows > 0; rows = rows > 4 ? 4 : rows / 2)
        emit_blocks(emitter, &product, counter, rows, vectors);
    LLVMBuildRetVoid(emitter->builder);
    return function;
}

/* Cuts the vectors into strips of nearly equal width, since a narrow strip would wait on its loads. */
Value emit_product(const Emitter *emitter) {
    LLVMBuilderRef builder = emitter->builder;
    const size_t widest = emitter->target->registers >= 32 ? MOST_VECTORS : MOST_VECTORS - 1;
    Value strips[MOST_VECTORS + 1], arguments[10];
    for (size_t width = 1; width <= widest; width++)
        strips[width] = emit_strip(emitter, width);
    Product product;
    Value function = begin_product(emitter, "product", &product, arguments);
    Loop loop = emit_loop(emitter, nullptr, product.vectors, 1);
    Value left = LLVMBuildSub(builder, product.vectors, loop.index, ""), width = emit_size(emitter, widest);
    Value strip = strips[widest];
    for (size_t count = 1; count <= 2 * widest; count++) {
        const size_t chosen = count <= widest ? count : pdec_ceil_divide(count, 2);
        Value matches = LLVMBuildICmp(builder, LLVMIntEQ, left, emit_size(emitter, count), "");
        width = LLVMBuildSelect(builder, matches, emit_size(emitter, chosen), width, "");
        strip = LLVMBuildSelect(builder, matches, strips[chosen], strip, "");
    }
    arguments[0] = emit_address(emitter, product.c.base, loop.index, emit_size(emitter, emitter->vector_bytes));
    arguments[4] = emit_address(emitter, product.b.base, loop.index, emit_size(emitter, emitter->vector_bytes));
    LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), strip, arguments, PDEC_LENGTH(arguments), "");
    loop.next = LLVMBuildAdd(builder, loop.index, width, "");
    emit_end_loop(emitter, loop);
    LLVMBuildRetVoid(builder);
    return function;
}

/* ---- The transpose ---- */

/* Each round swaps one bit of the row's number with the same bit of the lane's. */
static void transpose_registers(const Emitter *emitter, Value *rows) {
    const size_t lanes = emitter->lanes;
    for (size_t bit = 1; bit < lanes; bit *= 2) {
        size_t low[PDEC_MAX_LANES], high[PDEC_MAX_LANES];
        for (size_t lane = 0; lane < lanes; lane++) {
            low[lane] = lane & bit ? lanes + lane - bit : lane;
            high[lane] = low[lane] + bit;
        }
        for (size_t r = 0; r < lanes; r++)
            if (!(r & bit)) {
                Value a = rows[r], b = rows[r + bit];
                rows[r] = emit_shuffle(emitter, a, b, low, lanes);
                rows[r + bit] = emit_shuffle(emitter, a, b, high, lanes);
            }
    }
}

static Value block_row(const Emitter *emitter, Matrix matrix, Value down, Value across, size_t row) {
    matrix.base = emit_address(emitter, matrix.base, across, emit_size(emitter, emitter->vector_bytes));
    return row_of(emitter, matrix, LLVMBuildNUWMul(emitter->builder, down, emit_size(emitter, emitter->lanes), ""),
                  row);
}

Value emit_transpose(const Emitter *emitter) {
    Value p[6], function = emit_function(emitter, "transpose", "pnpnnn", p), rows[PDEC_MAX_LANES] = {nullptr};
    const Matrix to = {p[0], p[1]}, from = {p[2], p[3]};
    const Loop down = emit_loop(emitter, nullptr, p[4], 1), across = emit_loop(emitter, nullptr, p[5], 1);
    for (size_t r = 0; r < emitter->lanes; r++)
        rows[r] = emit_load(emitter, block_row(emitter, from, down.index, across.index, r));
    transpose_registers(emitter, rows);
    for (size_t r = 0; r < emitter->lanes; r++)
        emit_store(emitter, block_row(emitter, to, across.index, down.index, r), rows[r]);
    emit_end_loop(emitter, across);
    emit_end_loop(emitter, down);
    LLVMBuildRetVoid(emitter->builder);
    return function;
}

/* ---- The outer product ---- */

static void emit_dot_products(const Emitter *emitter, Matrix result, Matrix a, Matrix b, Value counts[2],
                              size_t streams, bool accumulate) {
    Value next = emit_local(emitter, result.base), *factors = PDEC_NEW(Value, streams);
    const Loop i = emit_loop(emitter, nullptr, counts[0], 1);
    for (size_t s = 0; s < streams; s++)
        factors[s] =
            emit_load(emitter, emit_offset(emitter, row_of(emitter, a, i.index, 0), s * emitter->vector_bytes));
    const Loop j = emit_loop(emitter, nullptr, counts[1], 1);
    Value entry = emit_get(emitter, next), sum = accumulate ? emit_load(emitter, entry) : nullptr;
    for (size_t s = 0; s < streams; s++) {
        Value other =
            emit_load(emitter, emit_offset(emitter, row_of(emitter, b, j.index, 0), s * emitter->vector_bytes));
        sum = sum ? emit_fma(emitter, factors[s], other, sum) : LLVMBuildFMul(emitter->builder, factors[s], other, "");
    }
    emit_store(emitter, entry, sum);
    emit_set(emitter, next, emit_address(emitter, entry, emit_size(emitter, 1), result.stride));
    emit_end_loop(emitter, j);
    emit_end_loop(emitter, i);
    free(factors);
}

Value emit_outer(const Emitter *emitter, size_t streams) {
    Value p[9], function = emit_function(emitter, "outer", "pnpnnpnnn", p);
    for (size_t accumulate = 0; accumulate < 2; accumulate++) {
        LLVMBasicBlockRef after =
            emit_if(emitter, LLVMBuildICmp(emitter->builder, LLVMIntEQ, p[8], emit_size(emitter, accumulate), ""));
        emit_dot_products(emitter, (Matrix){p[0], p[1]}, (Matrix){p[2], p[3]}, (Matrix){p[5], p[6]},
                          (Value[]){p[4], p[7]}, streams, accumulate);
        emit_end_if(emitter, after);
    }
    LLVMBuildRetVoid(emitter->builder);
    return function;
}
