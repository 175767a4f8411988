#include "codegen/elementary.h"

#include <math.h>
#include <stdio.h>

enum {
    MOST_TERMS = 20
};

/* How many terms of each Taylor series reach rounding level on the reduced range. */
typedef struct {
    int mantissa_bits, exponent_bias;
    double least_exponent; /* of e, whose power is still a normal number */
    size_t exp_terms, atanh_terms, sine_terms;
} Format;

static const Format formats[] = {
    [PDEC_F64] = {52, 1023, -708, 12, 16, 11},
    [PDEC_F32] = {23, 127, -87, 6, 7, 7},
};

/* ---- The C library ---- */

static Value call_named(const Emitter *emitter, const char *name, Value *arguments, size_t count) {
    LLVMTypeRef type = LLVMTypeOf(arguments[0]);
    LLVMTypeRef signature = LLVMFunctionType(type, (LLVMTypeRef[]){type, type}, (unsigned)count, 0);
    Value function = LLVMGetNamedFunction(emitter->module, name);
    if (!function) {
        function = LLVMAddFunction(emitter->module, name, signature);
        emit_attribute(emitter, function, "nounwind");
    }
    return LLVMBuildCall2(emitter->builder, signature, function, arguments, (unsigned)count, "");
}

static Value call_by_lanes(const Emitter *emitter, const char *name, const Value *arguments, size_t count) {
    Value result = LLVMGetPoison(emitter->vector);
    for (size_t lane = 0; lane < emitter->lanes; lane++) {
        Value numbers[2] = {NULL, NULL}, index = emit_size(emitter, lane);
        for (size_t i = 0; i < count; i++)
            numbers[i] = LLVMBuildExtractElement(emitter->builder, arguments[i], index, "");
        result = LLVMBuildInsertElement(emitter->builder, result, call_named(emitter, name, numbers, count), index, "");
    }
    return result;
}

/* A map beside f32 layers has f64 vectors of two registers each. */
static Value call_by_registers(const Emitter *emitter, const char *name, const Value *arguments, size_t count) {
    const size_t width = emitter->target->vector_bytes / emitter->number_bytes;
    char symbol[48];
    snprintf(symbol, sizeof symbol, "_ZGV%cN%zu%s_%s", emitter->target->libmvec, width, count == 2 ? "vv" : "v", name);
    size_t lanes[PDEC_MAX_LANES];
    for (size_t i = 0; i < PDEC_MAX_LANES; i++)
        lanes[i] = i;
    Value halves[2] = {NULL, NULL};
    for (size_t half = 0; half * width < emitter->lanes; half++) {
        Value parts[2] = {NULL, NULL};
        for (size_t i = 0; i < count; i++)
            parts[i] = emit_shuffle(emitter, arguments[i], arguments[i], lanes + half * width, width);
        halves[half] = call_named(emitter, symbol, parts, count);
    }
    return halves[1] ? emit_shuffle(emitter, halves[0], halves[1], lanes, emitter->lanes) : halves[0];
}

Value emit_library_call(const Emitter *emitter, const char *name, const Value *arguments, size_t count) {
    char full[16];
    snprintf(full, sizeof full, "%s%s", name, emitter->precision == PDEC_F32 ? "f" : "");
    const bool has_vectors = emitter->target->libmvec && emitter->lanes > 1;
    return (has_vectors ? call_by_registers : call_by_lanes)(emitter, full, arguments, count);
}

/* ---- Pieces ---- */

/* Even and odd terms run side by side, which halves the chain of dependent operations. */
static Value polynomial(const Emitter *emitter, Value x, const double *coefficients, size_t count) {
    Value square = LLVMBuildFMul(emitter->builder, x, x, ""), sums[2] = {NULL, NULL};
    for (size_t i = count; i-- > 0;) {
        Value coefficient = emit_number(emitter, coefficients[i]);
        sums[i % 2] = sums[i % 2] ? emit_fma(emitter, sums[i % 2], square, coefficient) : coefficient;
    }
    return emit_fma(emitter, sums[1], x, sums[0]);
}

static LLVMTypeRef integer_type(const Emitter *emitter) {
    return LLVMIntTypeInContext(emitter->context, 8 * (unsigned)emitter->number_bytes);
}

static Value as_bits(const Emitter *emitter, Value x) {
    return LLVMBuildBitCast(emitter->builder, x, LLVMVectorType(integer_type(emitter), (unsigned)emitter->lanes), "");
}

static Value shifted_bits(const Emitter *emitter, Value x, size_t places) {
    return LLVMBuildShl(emitter->builder, as_bits(emitter, x),
                        emit_splat(emitter, LLVMConstInt(integer_type(emitter), places, 0)), "");
}

/* x = n * period + rest, with |rest| at most half a period. The low bits of `tagged` hold n + bias. */
typedef struct {
    Value tagged, rest;
} Reduced;

/* The period is taken off in pieces short enough that their products with n are exact. */
static Reduced reduce(const Emitter *emitter, Value x, long double period, int bias, int pieces) {
    const int bits = formats[emitter->precision].mantissa_bits;
    Value shifter = emit_number(emitter, ldexp(1.5, bits) + bias);
    Reduced reduced = {emit_fma(emitter, x, emit_number(emitter, (double)(1 / period)), shifter), x};
    Value n = LLVMBuildFSub(emitter->builder, reduced.tagged, shifter, "");
    while (pieces-- > 0) {
        const int scale = bits / 2 - ilogbl(period);
        const long double piece = pieces ? ldexpl(truncl(ldexpl(period, scale)), -scale) : period;
        reduced.rest = emit_fma(emitter, n, emit_number(emitter, (double)-piece), reduced.rest);
        period -= piece;
    }
    return reduced;
}

/* exp(-factor |x|) = power * (1 + excess) */
typedef struct {
    Value power, excess;
} Decay;

static Decay decay(const Emitter *emitter, Value x, double factor) {
    LLVMBuilderRef builder = emitter->builder;
    const Format *format = &formats[emitter->precision];
    Value exponent = LLVMBuildFMul(builder, emit_abs(emitter, x), emit_number(emitter, -factor), "");
    Value least = emit_number(emitter, format->least_exponent);
    exponent = LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealOGT, least, exponent, ""), least, exponent, "");
    const Reduced reduced = reduce(emitter, exponent, logl(2), format->exponent_bias, 2);
    double coefficients[MOST_TERMS] = {0.5};
    for (size_t i = 1; i < format->exp_terms; i++)
        coefficients[i] = coefficients[i - 1] / (double)(i + 2);
    Value tail = polynomial(emitter, reduced.rest, coefficients, format->exp_terms);
    return (Decay){LLVMBuildBitCast(builder, shifted_bits(emitter, reduced.tagged, (size_t)format->mantissa_bits),
                                    emitter->vector, ""),
                   emit_fma(emitter, LLVMBuildFMul(builder, reduced.rest, reduced.rest, ""), tail, reduced.rest)};
}

static Value exp_of_minus_abs(const Emitter *emitter, Value x) {
    const Decay parts = decay(emitter, x, 1);
    return emit_fma(emitter, parts.power, parts.excess, parts.power);
}

static Value plus(const Emitter *emitter, Value x, double number) {
    return LLVMBuildFAdd(emitter->builder, x, emit_number(emitter, number), "");
}

static Value is_positive(const Emitter *emitter, Value x) {
    return LLVMBuildFCmp(emitter->builder, LLVMRealOGT, x, emit_number(emitter, 0), "");
}

/* ---- Functions ---- */

/* From exp(-2|x|) - 1, which keeps its digits near 0. */
Value emit_tanh(const Emitter *emitter, Value x) {
    const Decay parts = decay(emitter, x, 2);
    Value less_one = emit_fma(emitter, parts.power, parts.excess, plus(emitter, parts.power, -1));
    Value ratio = LLVMBuildFDiv(emitter->builder, less_one, plus(emitter, less_one, 2), "");
    return emit_intrinsic(emitter, "llvm.copysign", (Value[]){ratio, x}, 2);
}

Value emit_sigmoid(const Emitter *emitter, Value x) {
    Value small = exp_of_minus_abs(emitter, x);
    Value top = LLVMBuildSelect(emitter->builder, is_positive(emitter, x), emit_number(emitter, 1), small, "");
    return LLVMBuildFDiv(emitter->builder, top, plus(emitter, small, 1), "");
}

/* max(x, 0) + log(1 + e) with e = exp(-|x|), where the logarithm is 2 atanh(e / (2 + e)). */
Value emit_softplus(const Emitter *emitter, Value x) {
    LLVMBuilderRef builder = emitter->builder;
    const size_t terms = formats[emitter->precision].atanh_terms;
    Value small = exp_of_minus_abs(emitter, x), ratio = LLVMBuildFDiv(builder, small, plus(emitter, small, 2), "");
    double coefficients[MOST_TERMS];
    for (size_t i = 0; i < terms; i++)
        coefficients[i] = 2 / (double)(2 * i + 1);
    Value series = polynomial(emitter, LLVMBuildFMul(builder, ratio, ratio, ""), coefficients, terms);
    return emit_fma(emitter, ratio, series,
                    LLVMBuildSelect(builder, is_positive(emitter, x), x, emit_number(emitter, 0), ""));
}

/* Each half turn changes the sign, so the lowest bit of their count becomes the sign bit. */
Value emit_sine(const Emitter *emitter, Value x, bool is_cosine) {
    LLVMBuilderRef builder = emitter->builder;
    const size_t terms = formats[emitter->precision].sine_terms;
    const Reduced reduced = reduce(emitter, x, acosl(-1), 0, 3);
    double coefficients[MOST_TERMS] = {1};
    for (size_t i = 1; i < terms; i++)
        coefficients[i] = -coefficients[i - 1] / (double)(2 * i * (is_cosine ? 2 * i - 1 : 2 * i + 1));
    Value series = polynomial(emitter, LLVMBuildFMul(builder, reduced.rest, reduced.rest, ""), coefficients, terms);
    Value value = is_cosine ? series : LLVMBuildFMul(builder, series, reduced.rest, "");
    Value sign = shifted_bits(emitter, reduced.tagged, 8 * emitter->number_bytes - 1);
    return LLVMBuildBitCast(builder, LLVMBuildXor(builder, as_bits(emitter, value), sign, ""), emitter->vector, "");
}
