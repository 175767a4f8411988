#include "symbolic/operators.h"

#include <math.h>
#include <string.h>

/* ---- Values ---- */

#define UNARY(name, value)                                                                                             \
    static double name(double a) {                                                                                     \
        return (value);                                                                                                \
    }
#define BINARY(name, value)                                                                                            \
    static double name(double a, double b) {                                                                           \
        return (value);                                                                                                \
    }

BINARY(add, a + b)
BINARY(subtract, a - b)
BINARY(multiply, (a * b))
BINARY(divide, a / b)
BINARY(less, a < b)
BINARY(at_most, a <= b)
BINARY(equal, a == b)
BINARY(both, a != 0 && b != 0)
BINARY(either, a != 0 || b != 0)
BINARY(modulo, a - b * floor(a / b))
BINARY(least, isnan(a) || a <= b ? a : b)
BINARY(greatest, isnan(a) || b <= a ? a : b)
UNARY(negate, -a)
UNARY(opposite, a == 0)
UNARY(sign, a > 0 ? 1 : (a < 0 ? -1 : a))
UNARY(sigmoid, 1 / (1 + exp(-a)))
UNARY(softplus, fmax(a, 0) + log1p(exp(-fabs(a))))
UNARY(swish, (a * sigmoid(a)))
UNARY(gelu, a / 2 * erfc(-a * M_SQRT1_2))

/* ---- Derivatives, which reuse the value `y` where they can ---- */

#define SLOPE(name, value)                                                                                             \
    static Node name(Graph *g, Node y, const Node *x, size_t which) {                                                  \
        (void)g, (void)y, (void)x, (void)which;                                                                        \
        return (value);                                                                                                \
    }

static Node square(Graph *g, Node a) {
    return node_multiply(g, a, a);
}

static Node over(Graph *g, double top, Node bottom) {
    return node_divide(g, node_number(g, top), bottom);
}

static Node cosine_of_arcsine(Graph *g, Node a) {
    return node_unary(g, OP_SQRT, node_subtract(g, NODE_ONE, square(g, a)));
}

static Node bell(Graph *g, Node a) {
    return node_unary(g, OP_EXP, node_scale(g, -1, square(g, a)));
}

static Node power_by_base(Graph *g, Node base, Node exponent) {
    return node_multiply(g, exponent, node_binary(g, OP_POWER, base, node_subtract(g, exponent, NODE_ONE)));
}

/* At a base of 0 the limit is 0, where the formula would give 0 * infinity. */
static Node power_by_exponent(Graph *g, Node y, Node base) {
    return node_if(g, node_binary(g, OP_EQUAL, base, NODE_ZERO), NODE_ZERO,
                   node_multiply(g, y, node_unary(g, OP_LOG, base)));
}

SLOPE(add_slope, NODE_ONE)
SLOPE(subtract_slope, node_number(g, which ? -1 : 1))
SLOPE(multiply_slope, x[1 - which])
SLOPE(divide_slope, node_multiply(g, which ? node_scale(g, -1, y) : NODE_ONE, over(g, 1, x[1])))
SLOPE(power_slope, which ? power_by_exponent(g, y, x[0]) : power_by_base(g, x[0], x[1]))
SLOPE(negate_slope, node_number(g, -1))
SLOPE(sin_slope, node_unary(g, OP_COS, x[0]))
SLOPE(cos_slope, node_scale(g, -1, node_unary(g, OP_SIN, x[0])))
SLOPE(tan_slope, node_add(g, NODE_ONE, square(g, y)))
SLOPE(asin_slope, over(g, 1, cosine_of_arcsine(g, x[0])))
SLOPE(acos_slope, over(g, -1, cosine_of_arcsine(g, x[0])))
SLOPE(atan_slope, over(g, 1, node_add(g, NODE_ONE, square(g, x[0]))))
SLOPE(atan2_slope,
      node_divide(g, which ? node_scale(g, -1, x[0]) : x[1], node_add(g, square(g, x[0]), square(g, x[1]))))
SLOPE(sinh_slope, node_unary(g, OP_COSH, x[0]))
SLOPE(cosh_slope, node_unary(g, OP_SINH, x[0]))
SLOPE(tanh_slope, node_subtract(g, NODE_ONE, square(g, y)))
SLOPE(exp_slope, y)
SLOPE(log_slope, over(g, 1, x[0]))
SLOPE(log10_slope, over(g, M_LOG10E, x[0]))
SLOPE(sqrt_slope, over(g, 0.5, y))
SLOPE(abs_slope, node_unary(g, OP_SIGN, x[0]))
SLOPE(mod_slope, which ? node_scale(g, -1, node_unary(g, OP_FLOOR, node_divide(g, x[0], x[1]))) : NODE_ONE)
SLOPE(erf_slope, node_scale(g, M_2_SQRTPI, bell(g, x[0])))
SLOPE(erfc_slope, node_scale(g, -M_2_SQRTPI, bell(g, x[0])))
SLOPE(sigmoid_slope, node_subtract(g, y, square(g, y)))
SLOPE(softplus_slope, node_unary(g, OP_SIGMOID, x[0]))

static const Operator operators[OP_COUNT] = {
    [OP_ADD] = {"+", 2, nullptr, add, add_slope, false},
    [OP_SUBTRACT] = {"-", 2, nullptr, subtract, subtract_slope, false},
    [OP_MULTIPLY] = {"*", 2, nullptr, multiply, multiply_slope, false},
    [OP_DIVIDE] = {"/", 2, nullptr, divide, divide_slope, false},
    [OP_POWER] = {"^", 2, nullptr, pow, power_slope, false},
    [OP_NEGATE] = {"-", 1, negate, nullptr, negate_slope, false},
    [OP_LESS] = {"<", 2, nullptr, less, nullptr, false},
    [OP_AT_MOST] = {"<=", 2, nullptr, at_most, nullptr, false},
    [OP_EQUAL] = {"=", 2, nullptr, equal, nullptr, false},
    [OP_AND] = {"and", 2, nullptr, both, nullptr, false},
    [OP_OR] = {"or", 2, nullptr, either, nullptr, false},
    [OP_NOT] = {"not", 1, opposite, nullptr, nullptr, false},
    [OP_IF] = {"if", 3, nullptr, nullptr, nullptr, false},
    [OP_SIN] = {"sin", 1, sin, nullptr, sin_slope, true},
    [OP_COS] = {"cos", 1, cos, nullptr, cos_slope, true},
    [OP_TAN] = {"tan", 1, tan, nullptr, tan_slope, true},
    [OP_ASIN] = {"asin", 1, asin, nullptr, asin_slope, true},
    [OP_ACOS] = {"acos", 1, acos, nullptr, acos_slope, true},
    [OP_ATAN] = {"atan", 1, atan, nullptr, atan_slope, true},
    [OP_ATAN2] = {"atan2", 2, nullptr, atan2, atan2_slope, true},
    [OP_SINH] = {"sinh", 1, sinh, nullptr, sinh_slope, true},
    [OP_COSH] = {"cosh", 1, cosh, nullptr, cosh_slope, true},
    [OP_TANH] = {"tanh", 1, tanh, nullptr, tanh_slope, true},
    [OP_EXP] = {"exp", 1, exp, nullptr, exp_slope, true},
    [OP_LOG] = {"log", 1, log, nullptr, log_slope, true},
    [OP_LOG10] = {"log10", 1, log10, nullptr, log10_slope, true},
    [OP_SQRT] = {"sqrt", 1, sqrt, nullptr, sqrt_slope, false},
    [OP_ABS] = {"abs", 1, fabs, nullptr, abs_slope, false},
    [OP_SIGN] = {"sign", 1, sign, nullptr, nullptr, false},
    [OP_FLOOR] = {"floor", 1, floor, nullptr, nullptr, false},
    [OP_MOD] = {"mod", 2, nullptr, modulo, mod_slope, false},
    [OP_MIN] = {"min", 2, nullptr, least, nullptr, false},
    [OP_MAX] = {"max", 2, nullptr, greatest, nullptr, false},
    [OP_ERF] = {"erf", 1, erf, nullptr, erf_slope, true},
    [OP_ERFC] = {"erfc", 1, erfc, nullptr, erfc_slope, true},
    [OP_SIGMOID] = {"sigmoid", 1, sigmoid, nullptr, sigmoid_slope, true},
    [OP_SOFTPLUS] = {"softplus", 1, softplus, nullptr, softplus_slope, true},
    [OP_SWISH] = {"swish", 1, swish, nullptr, nullptr, true},
    [OP_GELU] = {"gelu", 1, gelu, nullptr, nullptr, true},
};

const Operator *operator_info(Op op) {
    return &operators[op];
}

Op operator_find(const char *name) {
    if (strcmp(name, "ln") == 0)
        return OP_LOG;
    Op op = OP_IF;
    while (op < OP_COUNT && strcmp(operators[op].name, name) != 0)
        op++;
    return op;
}

double operator_evaluate(Op op, const double *operands) {
    if (op == OP_IF)
        return operands[0] != 0 ? operands[1] : operands[2];
    return operators[op].unary ? operators[op].unary(operands[0]) : operators[op].binary(operands[0], operands[1]);
}
