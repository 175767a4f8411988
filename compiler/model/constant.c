#include "model/constant.h"

#include "model/expression.h"
#include "model/scope.h"
#include "model/setting.h"
#include "model/value.h"
#include "symbolic/walk.h"

#include <math.h>

double constant_peek(const Checker *checker, Node node) {
    return node_of_constants(checker->graph, node, checker->values);
}

static PdecConstant *constant_with(const PdecProgram *program, size_t scalar) {
    size_t low = 0, high = program->constant_count;
    while (low + 1 < high) {
        const size_t middle = (low + high) / 2;
        *(program->constants[middle].first <= scalar ? &low : &high) = middle;
    }
    return &program->constants[low];
}

static void mark_fixed(Checker *checker, const Node *nodes, size_t count) {
    Walk leaves = walk_leaves(checker->graph, nodes, count, READS_CONSTANT);
    for (size_t i = 0; i < leaves.count; i++) {
        PdecConstant *constant = constant_with(checker->program, node_info(checker->graph, leaves.nodes[i])->index);
        if (!constant->fixes_shape) {
            constant->fixes_shape = true;
            mark_fixed(checker, checker->definitions + constant->first, constant->size);
        }
    }
    walk_destroy(&leaves);
}

double constant_fix(Checker *checker, Node node) {
    mark_fixed(checker, &node, 1);
    return constant_peek(checker, node);
}

static const char *varying_part(const Checker *checker, Value value) {
    if (value_reads(checker, value, READS_TRAINABLE))
        return "it depends on what is learnt";
    if (value_reads(checker, value, READS_COORDINATE))
        return "it depends on a coordinate";
    return value_reads(checker, value, ~(unsigned)(READS_CONSTANT | READS_IF)) ? "it is not known when compiling"
                                                                               : nullptr;
}

static Value require_constant(Checker *checker, const Expr *expr, Value value, const char *what) {
    const char *reason = varying_part(checker, value);
    if (reason)
        return checker_fail_labelled(checker, expr, reason,
                                     "use numbers and `const` names here; `let` names an expression that varies",
                                     TEXT("%s must be constant", what));
    for (size_t i = 0; i < value_size(value); i++)
        if (!isfinite(constant_peek(checker, value.nodes[i])))
            return checker_fail(checker, expr, "look for a division by 0, or a root or logarithm of a negative number",
                                "%s is not a finite number", what);
    return value;
}

Value constant_evaluate(Checker *checker, const Expr *expr, const char *what) {
    return require_constant(checker, expr, evaluate_numbers(checker, expr), what);
}

bool constant_number(Checker *checker, const Expr *expr, const char *what, Node *node) {
    const Value value = require_constant(checker, expr, evaluate_scalar(checker, expr), what);
    *node = value.kind ? value.nodes[0] : NODE_ONE;
    return value.kind;
}

bool constant_integer(Checker *checker, const Expr *expr, const char *what, long least, long most, long *integer) {
    Node node = NODE_ZERO;
    if (!constant_number(checker, expr, what, &node))
        return false;
    const double value = constant_fix(checker, node), whole = round(value);
    if (fabs(value - whole) > 1e-12 * fabs(whole) || whole < (double)least || whole > (double)most) {
        checker_fail_labelled(checker, expr, TEXT("this is %.15g", value), nullptr,
                              TEXT("%s must be a whole number from %ld to %ld", what, least, most));
        return false;
    }
    *integer = (long)whole;
    return true;
}

bool constant_range(Checker *checker, const Expr *range, size_t *low, size_t *high) {
    Node ends[2];
    bool is_valid = true;
    for (size_t i = 0; i < 2; i++)
        is_valid &= constant_number(checker, expr_operand(range, i), "the end of a range", &ends[i]);
    *low = problem_add_scalar(checker->problem, ends[0]);
    *high = problem_add_scalar(checker->problem, ends[1]);
    const double from = constant_peek(checker, ends[0]), to = constant_peek(checker, ends[1]);
    if (is_valid && from >= to)
        checker_fail_labelled(checker, range, TEXT("it runs from %g to %g", from, to),
                              "the lower end comes first; a single value is a `const`", "this range is empty");
    return is_valid && from < to;
}

static Value defined_value(Checker *checker, const Binding *binding, const char *what) {
    const Value stated = constant_evaluate(checker, binding->value, what);
    const char *setting = setting_for(checker, binding->names.items[0]->text);
    if (!setting || !stated.kind)
        return stated;
    const Expr *expr = checker_parse(checker, "--set", setting);
    if (!expr)
        return POISON;
    if (!expr_is_naming(expr))
        return checker_fail(checker, expr, "write `--set NAME=VALUE`", "this setting has no value");
    const Value given = constant_evaluate(checker, expr_operand(expr, 1), what);
    if (given.kind && given.rank != stated.rank)
        return checker_fail(checker, expr_operand(expr, 1), "a vector is written `[1, 2]`", "expected %s, found %s",
                            value_describe(checker, stated), value_describe(checker, given));
    return given;
}

static Value within_total(Checker *checker, const Expr *name, Value value) {
    if (checker->definition_count + checker->program->unknown_total + value_size(value) <= CHECK_MAX_COMPONENTS)
        return value;
    return checker_fail(checker, name, "keep tabulated values in a `field`, and learn a function with a `network`",
                        "constants and unknowns hold at most %d numbers in all", CHECK_MAX_COMPONENTS);
}

void constant_declare(Checker *checker, const Binding *binding) {
    const Expr *name = binding->names.items[0];
    const Value definition = within_total(checker, name, defined_value(checker, binding, "the value of a `const`"));
    PdecProgram *program = checker->program;
    Node *leaves = nullptr;
    const Value value = value_like(checker, definition, &leaves);
    if (value.kind)
        PDEC_PUSH(checker->problem->arena, program->constants, program->constant_count,
                  (PdecConstant){checker_keep(checker, name->text), checker->definition_count, value_size(value),
                                 value.rank > 0, false, name->span});
    for (size_t i = 0; i < value_size(definition); i++) {
        const Node node = definition.nodes[i];
        PDEC_PUSH(checker->arena, checker->values, checker->value_count, constant_peek(checker, node));
        const size_t index = PDEC_PUSH(checker->arena, checker->definitions, checker->definition_count, node);
        if (index < program->constant_total)
            checker->problem->scalars[index] = node;
        leaves[i] = node_leaf(checker->graph, OP_CONSTANT, index);
    }
    scope_declare(checker, name, (Symbol){.kind = SYMBOL_CONSTANT, .value = value});
}

static void check_guesses(Checker *checker, const Binding *binding, const PdecUnknown *unknown) {
    const Node *scalars = checker->problem->scalars;
    const double low = constant_peek(checker, scalars[unknown->low]);
    const double high = constant_peek(checker, scalars[unknown->high]);
    for (size_t i = 0; i < unknown->size; i++) {
        const double guess = constant_peek(checker, scalars[unknown->guesses[i]]);
        if (guess < low || guess > high)
            checker_fail(checker, binding->value, "start inside the range, or widen it",
                         "the first guess %g lies outside [%g, %g]", guess, low, high);
    }
}

void unknown_declare(Checker *checker, const Binding *binding) {
    const Expr *name = binding->names.items[0];
    const Value guess = within_total(checker, name, defined_value(checker, binding, "a first guess"));
    PdecProgram *program = checker->program;
    Node *leaves = nullptr;
    const Value value = value_like(checker, guess, &leaves);
    size_t *guesses = PDEC_MAKE(checker->problem->arena, size_t, value_size(guess));
    PdecUnknown unknown = {checker_keep(checker, name->text),
                           program->unknown_total,
                           value_size(guess),
                           value.rank > 0,
                           guesses,
                           PDEC_NONE,
                           PDEC_NONE,
                           name->span};
    for (size_t i = 0; i < unknown.size; i++) {
        guesses[i] = problem_add_scalar(checker->problem, guess.nodes[i]);
        leaves[i] = node_leaf(checker->graph, OP_UNKNOWN, program->unknown_total++);
    }
    if (binding->range && constant_range(checker, binding->range, &unknown.low, &unknown.high))
        check_guesses(checker, binding, &unknown);
    PDEC_PUSH(checker->problem->arena, program->unknowns, program->unknown_count, unknown);
    scope_declare(checker, name, (Symbol){.kind = SYMBOL_UNKNOWN, .value = value});
}
