#include "codegen/elementary.h"

#include <math.h>
#include <stdio.h>

enum {
    MOST_TERMS = 20
};

/* How many terms of each approximation reach rounding level on the reduced range. */
typedef struct {
    int mantissa_bits, exponent_bias;
    double most_exponent; /* of e, whose power and its inverse are still normal numbers */
    double tanh_range;    /* beyond which tanh rounds to 1 */
    double erfc_range;    /* beyond which erfc is below the rounding of 1 */
    size_t exp_terms, atanh_terms, sine_terms, erfc_terms;
} Format;

static const Format formats[] = {
    [PDEC_F64] = {52, 1023, 708, 20, 6, 7, 11, 9, 18},
    [PDEC_F32] = {23, 127, 87, 10, 4, 4, 5, 5, 8},
};

constexpr double ERFC_PIVOT = 3;

/* ---- The C library ---- */

static Value call_named(const Emitter *emitter, const char *name, Value *arguments, size_t count) {
    LLVMTypeRef type = LLVMTypeOf(arguments[0]);
    LLVMTypeRef signature = LLVMFunctionType(type, (LLVMTypeRef[]){type, type}, (unsigned)count, 0);
    Value function = LLVMGetNamedFunction(emitter->module, name);
    if (!function) {
        function = LLVMAddFunction(emitter->module, name, signature);
        emit_attribute(emitter, function, "nounwind", 0);
    }
    return LLVMBuildCall2(emitter->builder, signature, function, arguments, (unsigned)count, "");
}

static Value call_by_lanes(const Emitter *emitter, const char *name, const Value *arguments, size_t count) {
    Value result = LLVMGetPoison(emitter->vector);
    for (size_t lane = 0; lane < emitter->lanes; lane++) {
        Value numbers[2] = {nullptr, nullptr}, index = emit_size(emitter, lane);
        for (size_t i = 0; i < count; i++)
            numbers[i] = LLVMBuildExtractElement(emitter->builder, arguments[i], index, "");
        result = LLVMBuildInsertElement(emitter->builder, result, call_named(emitter, name, numbers, count), index, "");
    }
    return result;
}

static Value call_by_registers(const Emitter *emitter, const char *name, const Value *arguments, size_t count) {
    const size_t width = emitter->target->vector_bytes / emitter->number_bytes, registers = emitter->lanes / width;
    char symbol[48];
    snprintf(symbol, sizeof symbol, "_ZGV%cN%zu%s_%s", emitter->target->libmvec, width, count == 2 ? "vv" : "v", name);
    Value results[MOST_PARTS];
    for (size_t r = 0; r < registers; r++) {
        Value parts[2] = {nullptr, nullptr};
        for (size_t i = 0; i < count; i++)
            parts[i] = emit_part(emitter, arguments[i], r, registers);
        results[r] = call_named(emitter, symbol, parts, count);
    }
    return emit_join(emitter, results, registers);
}

Value emit_library_call(const Emitter *emitter, const char *name, const Value *arguments, size_t count) {
    char full[16];
    snprintf(full, sizeof full, "%s%s", name, emitter->precision == PDEC_F32 ? "f" : "");
    const bool has_vectors = emitter->target->libmvec && emitter->lanes > 1;
    return (has_vectors ? call_by_registers : call_by_lanes)(emitter, full, arguments, count);
}

/* ---- Pieces ---- */

static Value times(const Emitter *emitter, Value a, Value b) {
    return LLVMBuildFMul(emitter->builder, a, b, "");
}

static Value plus(const Emitter *emitter, Value x, double number) {
    return LLVMBuildFAdd(emitter->builder, x, emit_number(emitter, number), "");
}

static Value if_positive(const Emitter *emitter, Value x, Value taken, Value other) {
    return LLVMBuildSelect(emitter->builder,
                           LLVMBuildFCmp(emitter->builder, LLVMRealOGT, x, emit_number(emitter, 0), ""), taken, other,
                           "");
}

/* x, or the bound where it lies beyond that, seen from 0. A NaN comes through. */
static Value within(const Emitter *emitter, Value x, double bound) {
    Value limit = emit_number(emitter, bound);
    Value is_beyond = LLVMBuildFCmp(emitter->builder, bound > 0 ? LLVMRealOLT : LLVMRealOGT, limit, x, "");
    return LLVMBuildSelect(emitter->builder, is_beyond, limit, x, "");
}

/* The sum of coefficients[i] x^i over every other i from `first`, without the factor x^first. */
static Value alternate_terms(const Emitter *emitter, Value square, const double *coefficients, size_t first,
                             size_t count) {
    Value coefficient = emit_number(emitter, coefficients[first]);
    if (first + 2 >= count)
        return coefficient;
    return emit_fma(emitter, alternate_terms(emitter, square, coefficients, first + 2, count), square, coefficient);
}

typedef long double Smooth(long double x);

/* The polynomial that meets `function` at Chebyshev's nodes, which needs far fewer terms than Taylor's. Even and odd
 * terms run side by side, which halves the chain of dependent operations. */
static Value interpolate(const Emitter *emitter, Value x, Smooth *function, double low, double high, size_t count) {
    long double nodes[MOST_TERMS], terms[MOST_TERMS];
    for (size_t i = 0; i < count; i++) {
        nodes[i] = low + (high - low) * (1 - cosl(M_PI * ((double)i + 0.5) / (double)count)) / 2;
        terms[i] = function(nodes[i]);
    }
    /* Björck and Pereyra: divided differences, and from Newton's form to powers of x. */
    for (size_t k = 1; k < count; k++)
        for (size_t i = count - 1; i >= k; i--)
            terms[i] = (terms[i] - terms[i - 1]) / (nodes[i] - nodes[i - k]);
    double coefficients[MOST_TERMS] = {};
    for (size_t k = count; k-- > 0;)
        for (size_t i = k; i < count; i++) {
            terms[i] -= i + 1 < count ? nodes[k] * terms[i + 1] : 0;
            coefficients[i] = (double)terms[i];
        }
    Value square = times(emitter, x, x), odd = alternate_terms(emitter, square, coefficients, 1, count);
    return emit_fma(emitter, odd, x, alternate_terms(emitter, square, coefficients, 0, count));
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

/* exp(rate x) = power (even + odd) / (even - odd), by Padé's approximation. What is made of an exponential mostly
 * divides anyway, and this takes half the terms of a polynomial. */
typedef struct {
    Value power, even, odd;
} Growth;

static Growth growth(const Emitter *emitter, Value x, double rate, int pieces) {
    const Format *format = &formats[emitter->precision];
    const Reduced reduced = reduce(emitter, x, logl(2) / rate, format->exponent_bias, pieces);
    const size_t degree = format->exp_terms - 1;
    double coefficients[MOST_TERMS] = {1};
    for (size_t i = 1; i <= degree; i++)
        coefficients[i] = coefficients[i - 1] * rate * (double)(degree + 1 - i) / (double)(i * (2 * degree + 1 - i));
    Value square = times(emitter, reduced.rest, reduced.rest);
    Value bits = shifted_bits(emitter, reduced.tagged, (size_t)format->mantissa_bits);
    Growth parts = {.power = LLVMBuildBitCast(emitter->builder, bits, emitter->vector, "")};
    parts.even = alternate_terms(emitter, square, coefficients, 0, degree + 1);
    parts.odd = times(emitter, alternate_terms(emitter, square, coefficients, 1, degree + 1), reduced.rest);
    return parts;
}

typedef struct {
    Value top, bottom;
} Fraction;

static Fraction exponential(const Emitter *emitter, Value x) {
    const Growth parts = growth(emitter, within(emitter, x, -formats[emitter->precision].most_exponent), 1, 2);
    Value top = times(emitter, parts.power, LLVMBuildFAdd(emitter->builder, parts.even, parts.odd, ""));
    return (Fraction){top, LLVMBuildFSub(emitter->builder, parts.even, parts.odd, "")};
}

static Fraction exp_of_minus_abs(const Emitter *emitter, Value x) {
    return exponential(emitter, LLVMBuildFNeg(emitter->builder, emit_abs(emitter, x), ""));
}

/* ---- Functions ---- */

/* (exp(2x) - 1) / (exp(2x) + 1), in a form that keeps its digits near 0. Far from 0, where one piece of the period is
 * too coarse, the result hardly depends on x. */
Value emit_tanh(const Emitter *emitter, Value x) {
    const double range = formats[emitter->precision].tanh_range;
    const Growth parts = growth(emitter, within(emitter, within(emitter, x, range), -range), 2, 1);
    Value less = plus(emitter, parts.power, -1), more = plus(emitter, parts.power, 1);
    Value top = emit_fma(emitter, more, parts.odd, times(emitter, less, parts.even));
    Value bottom = emit_fma(emitter, less, parts.odd, times(emitter, more, parts.even));
    return LLVMBuildFDiv(emitter->builder, top, bottom, "");
}

Value emit_sigmoid(const Emitter *emitter, Value x) {
    const Fraction small = exp_of_minus_abs(emitter, x);
    Value top = if_positive(emitter, x, small.bottom, small.top);
    return LLVMBuildFDiv(emitter->builder, top, LLVMBuildFAdd(emitter->builder, small.top, small.bottom, ""), "");
}

static long double twice_atanh_over_root(long double square) {
    return 2 * atanhl(sqrtl(square)) / sqrtl(square);
}

/* max(x, 0) + log(1 + e) with e = exp(-|x|), where the logarithm is 2 atanh(e / (2 + e)). */
Value emit_softplus(const Emitter *emitter, Value x) {
    const Fraction small = exp_of_minus_abs(emitter, x);
    Value ratio = LLVMBuildFDiv(emitter->builder, small.top,
                                emit_fma(emitter, emit_number(emitter, 2), small.bottom, small.top), "");
    Value series = interpolate(emitter, times(emitter, ratio, ratio), twice_atanh_over_root, 0, 1.0 / 9,
                               formats[emitter->precision].atanh_terms);
    return emit_fma(emitter, ratio, series, if_positive(emitter, x, x, emit_number(emitter, 0)));
}

static long double sine_over_root(long double square) {
    return sinl(sqrtl(square)) / sqrtl(square);
}

static long double cosine_of_root(long double square) {
    return cosl(sqrtl(square));
}

/* Each half turn changes the sign, so the lowest bit of their count becomes the sign bit. */
Value emit_sine(const Emitter *emitter, Value x, bool is_cosine) {
    LLVMBuilderRef builder = emitter->builder;
    const Reduced reduced = reduce(emitter, x, acosl(-1), 0, 3);
    Value series =
        interpolate(emitter, times(emitter, reduced.rest, reduced.rest), is_cosine ? cosine_of_root : sine_over_root, 0,
                    M_PI_2 * M_PI_2, formats[emitter->precision].sine_terms);
    Value value = is_cosine ? series : times(emitter, series, reduced.rest);
    Value sign = shifted_bits(emitter, reduced.tagged, 8 * emitter->number_bytes - 1);
    return LLVMBuildBitCast(builder, LLVMBuildXor(builder, as_bits(emitter, value), sign, ""), emitter->vector, "");
}

Value emit_exp(const Emitter *emitter, Value x) {
    const Fraction parts = exponential(emitter, within(emitter, x, formats[emitter->precision].most_exponent));
    return LLVMBuildFDiv(emitter->builder, parts.top, parts.bottom, "");
}

/* exp(x²) erfc(x) is nearly straight in (x - pivot) / (x + pivot). */
static long double scaled_erfc(long double ratio) {
    const long double x = ERFC_PIVOT * (1 + ratio) / (1 - ratio);
    return expl(x * x) * erfcl(x);
}

Value emit_erfc(const Emitter *emitter, Value x) {
    LLVMBuilderRef builder = emitter->builder;
    const Format *format = &formats[emitter->precision];
    Value size = within(emitter, emit_abs(emitter, x), format->erfc_range);
    Value ratio = LLVMBuildFDiv(builder, plus(emitter, size, -ERFC_PIVOT), plus(emitter, size, ERFC_PIVOT), "");
    Value series =
        interpolate(emitter, ratio, scaled_erfc, -1,
                    (format->erfc_range - ERFC_PIVOT) / (format->erfc_range + ERFC_PIVOT), format->erfc_terms);
    Value tail = times(emitter, series, emit_exp(emitter, LLVMBuildFNeg(builder, times(emitter, x, x), "")));
    return if_positive(emitter, x, tail, LLVMBuildFSub(builder, emit_number(emitter, 2), tail, ""));
}
