#include "model/call.h"

#include "model/builtin.h"
#include "model/calculus.h"
#include "model/expression.h"
#include "model/scope.h"
#include "model/unknown_name.h"
#include "model/value.h"

#include <string.h>

typedef struct {
    Node *from, *to;
    size_t count, to_count;
} Replacements;

static void replace(Checker *checker, Replacements *replacements, Node from, Node to) {
    if (from == to)
        return;
    PDEC_PUSH(checker->arena, replacements->from, replacements->count, from);
    PDEC_PUSH(checker->arena, replacements->to, replacements->to_count, to);
}

static Value apply(Checker *checker, const Expr *at, Value value, const Replacements *replacements) {
    return value_substitute(checker, at, value, replacements->from, replacements->to, replacements->count);
}

/* Whether `name` is something that the expression differentiates by. */
static bool differentiates_by(const Expr *expr, const char *name) {
    const bool is_diff = expr->kind == EXPR_CALL && strcmp(expr->text, "diff") == 0;
    for (size_t i = 0; i < expr->operands.count; i++) {
        const Expr *operand = expr_operand(expr, i);
        if (is_diff && i == 1 && operand->kind == EXPR_NAME && strcmp(operand->text, name) == 0)
            return true;
        if (differentiates_by(operand, name))
            return true;
    }
    return false;
}

/* Moves the coordinates among the parameters to their arguments. */
static Replacements moves_of(Checker *checker, const Symbol *symbol, const Value *arguments) {
    Replacements moves = {};
    for (size_t i = 0; i < symbol->arity; i++)
        if (symbol->signature[i] != PDEC_NONE && arguments[i].kind)
            replace(checker, &moves, node_leaf(checker->graph, OP_COORDINATE, symbol->signature[i]),
                    arguments[i].nodes[0]);
    return moves;
}

/* In `G(s, x)` with `let G(x, s) = ...`, the second argument's `x` must not move with the body's. It hides behind a
 * variable until the body is done. */
static Value expand(Checker *checker, const Expr *at, const Symbol *symbol, const Value *arguments) {
    Replacements moves = moves_of(checker, symbol, arguments), hidden = {};
    for (size_t i = 0, count = moves.count; i < count; i++) {
        const Node coordinate = moves.from[i], variable = checker_variable(checker);
        replace(checker, &hidden, coordinate, variable);
        replace(checker, &moves, variable, coordinate);
    }
    const Symbol *caller = checker->scope;
    checker->scope = symbol->outer;
    for (size_t i = 0; i < symbol->arity; i++) {
        if (symbol->signature[i] != PDEC_NONE)
            continue;
        Value argument = arguments[i];
        if (symbol->is_variable[i] && argument.kind == VALUE_NUMBERS && argument.rank == 0) {
            argument = value_number(checker, checker_variable(checker));
            replace(checker, &moves, argument.nodes[0], arguments[i].nodes[0]);
        } else {
            argument = apply(checker, at, argument, &hidden);
        }
        scope_bind(checker, symbol->binding->parameters.items[i]->text, argument);
    }
    const Value body = evaluate(checker, symbol->binding->value);
    checker->scope = caller;
    return apply(checker, at, body, &moves);
}

static Value own_value(Checker *checker, const Symbol *symbol) {
    checker->quadrature_count += symbol->has_quadrature;
    if (!symbol->has_quadrature || checker->quadrature == QUADRATURE_STATED)
        return symbol->value;
    const Symbol *caller = checker->scope;
    checker->scope = symbol->outer;
    const Value value = evaluate(checker, symbol->binding->value);
    checker->scope = caller;
    return value;
}

static Value move(Checker *checker, const Expr *at, const Symbol *symbol, Value value, const Value *arguments) {
    const Replacements moves = moves_of(checker, symbol, arguments);
    return apply(checker, at, value, &moves);
}

Value call_symbol(Checker *checker, const Expr *at, const Symbol *symbol, const Value *arguments) {
    if (symbol->kind == SYMBOL_FUNCTION)
        return expand(checker, at, symbol, arguments);
    return move(checker, at, symbol, own_value(checker, symbol), arguments);
}

static bool check_arity(Checker *checker, const Expr *call, const Symbol *symbol) {
    const size_t count = call->operands.count;
    if (symbol->arity == 0 && symbol->value.kind) {
        const char *help = TEXT("multiplication is always written: `%s*(...)`", call->text);
        if (symbol->value.rank)
            help = TEXT("a component is `%s[1]`", call->text);
        if (symbol->kind == SYMBOL_LET)
            help = TEXT("%s; to call it, declare it with its parameters, as in `let %s(x) = ...`", help, symbol->name);
        checker_fail(checker, call, help, "`%s` is not a function", call->text);
    } else if (symbol->arity > 0 && count != symbol->arity) {
        checker_fail_labelled(checker, call, TEXT("it takes %s", scope_list_signature(checker, symbol)), nullptr,
                              TEXT("`%s` takes %zu argument%s, but is given %zu", call->text, symbol->arity,
                                   symbol->arity == 1 ? "" : "s", count));
    }
    return symbol->arity > 0 && count == symbol->arity;
}

/* The coordinate that an argument spells out, or PDEC_NONE. */
static size_t coordinate_at(Checker *checker, const Expr *call, size_t position) {
    const Expr *argument = expr_operand(call, position);
    return argument->kind == EXPR_NAME ? scope_coordinate(checker, argument->text) : PDEC_NONE;
}

/* Whether the function takes the coordinate, but the call gives it something else there. */
static bool is_displaced(Checker *checker, const Expr *call, const Symbol *symbol, size_t coordinate) {
    for (size_t i = 0; i < symbol->arity; i++)
        if (symbol->signature[i] == coordinate)
            return coordinate_at(checker, call, i) != coordinate;
    return false;
}

/* Books write both u(x, t) and u(t, x). Coordinates of one role may well change places, as in a symmetry. */
static void doubt_order(Checker *checker, const Expr *call, const Symbol *symbol) {
    const PdecCoordinate *coordinates = checker->program->coordinates;
    for (size_t i = 0; i < symbol->arity; i++) {
        const size_t own = symbol->signature[i], given = own == PDEC_NONE ? own : coordinate_at(checker, call, i);
        if (given == PDEC_NONE || coordinates[own].role == coordinates[given].role ||
            !is_displaced(checker, call, symbol, given))
            continue;
        checker_warn(checker, call,
                     TEXT("`%s` takes %s, in that order", symbol->name, scope_list_signature(checker, symbol)),
                     TEXT("this call gives `%s` in the place of `%s`", coordinates[given].name, coordinates[own].name));
    }
}

/* nullptr after a mistake. */
static const Value *evaluate_arguments(Checker *checker, const Expr *call, const Symbol *symbol) {
    if (!check_arity(checker, call, symbol))
        return nullptr;
    doubt_order(checker, call, symbol);
    Value *arguments = PDEC_MAKE(checker->arena, Value, symbol->arity);
    bool is_valid = true;
    for (size_t i = 0; i < symbol->arity; i++) {
        arguments[i] = (symbol->signature[i] == PDEC_NONE ? evaluate : evaluate_scalar)(checker, expr_operand(call, i));
        is_valid &= arguments[i].kind != VALUE_POISON;
    }
    return is_valid ? arguments : nullptr;
}

static bool check_shorthand(Checker *checker, const Expr *expr, Shorthand shorthand) {
    const Symbol *base = shorthand.base;
    const char *first = checker->program->coordinates[shorthand.coordinates[0]].name;
    if (shorthand.is_ambiguous) {
        checker_fail(checker, expr, TEXT("write `diff(%s, %s, ...)`", base->name, first),
                     "the suffix of `%s` splits into coordinates in more than one way", expr->text);
        return false;
    }
    if (base->value.rank > 0 || base->value.kind == VALUE_CONDITION || base->kind == SYMBOL_FUNCTION) {
        const char *call = base->kind == SYMBOL_FUNCTION ? "(...)" : "";
        checker_fail(checker, expr,
                     TEXT("write `diff(%s%s, %s)` for the derivative%s", base->name, call, first,
                          base->value.rank ? TEXT(", or `%s[1]` for a component", base->name) : ""),
                     "the shorthand `%s` is for a number, but `%s` is %s", expr->text, base->name,
                     *call ? "a function" : value_describe(checker, base->value));
        return false;
    }
    for (size_t i = 0; i < shorthand.order && base->kind <= SYMBOL_FIELD && base->value.kind; i++)
        if (!symbol_takes(base, shorthand.coordinates[i])) {
            const char *name = checker->program->coordinates[shorthand.coordinates[i]].name;
            checker_fail_labelled(
                checker, expr, TEXT("`%s` depends on %s", base->name, scope_list_signature(checker, base)),
                TEXT("add `%s` to the declaration of `%s`, or write 0 for this derivative", name, base->name),
                TEXT("`%s` does not take the coordinate `%s`", base->name, name));
            return false;
        }
    return true;
}

static Value evaluate_shorthand(Checker *checker, const Expr *expr, Shorthand shorthand) {
    if (!check_shorthand(checker, expr, shorthand))
        return POISON;
    Value value = own_value(checker, shorthand.base);
    for (size_t i = 0; i < shorthand.order; i++)
        value =
            calculus_derive(checker, expr, value, node_leaf(checker->graph, OP_COORDINATE, shorthand.coordinates[i]));
    if (expr->kind == EXPR_NAME)
        return value;
    const Value *arguments = evaluate_arguments(checker, expr, shorthand.base);
    return arguments ? move(checker, expr, shorthand.base, value, arguments) : POISON;
}

static Value evaluate_symbol(Checker *checker, const Expr *expr, const Symbol *symbol) {
    if (expr->kind == EXPR_CALL) {
        const Value *arguments = evaluate_arguments(checker, expr, symbol);
        return arguments ? call_symbol(checker, expr, symbol, arguments) : POISON;
    }
    if (symbol->kind == SYMBOL_FUNCTION)
        return checker_fail_labelled(checker, expr, TEXT("it takes %s", scope_list_signature(checker, symbol)),
                                     TEXT("call it, as in `%s(...)`", symbol->name),
                                     TEXT("the function `%s` needs arguments", symbol->name));
    Value value = own_value(checker, symbol);
    value.is_zero &= symbol->kind == SYMBOL_LOCAL;
    return value;
}

Value call_evaluate(Checker *checker, const Expr *expr) {
    const Symbol *symbol = scope_find(checker, expr->text);
    Value value;
    if (symbol) {
        value = evaluate_symbol(checker, expr, symbol);
    } else if (builtin_exists(expr->text)) {
        value = builtin_evaluate(checker, expr);
    } else {
        const Shorthand shorthand = scope_shorthand(checker, expr->text);
        value = shorthand.base ? evaluate_shorthand(checker, expr, shorthand) : name_report_unknown(checker, expr);
    }
    if (expr->kind == EXPR_CALL && value.kind == VALUE_NUMBERS && value.rank == 0)
        checker_note_origin(checker, value.nodes[0], expr);
    return value;
}

void let_declare(Checker *checker, const Binding *binding, bool is_output) {
    const Exprs parameters = binding->parameters;
    size_t *signature = PDEC_MAKE(checker->arena, size_t, parameters.count);
    bool *is_variable = PDEC_MAKE(checker->arena, bool, parameters.count);
    Symbol symbol = {.kind = SYMBOL_LET,
                     .signature = signature,
                     .is_variable = is_variable,
                     .binding = binding,
                     .is_output = is_output,
                     .outer = checker->scope};
    if (names_are_distinct(checker, parameters))
        symbol.arity = parameters.count;
    for (size_t i = 0; i < symbol.arity; i++) {
        signature[i] = scope_coordinate(checker, parameters.items[i]->text);
        is_variable[i] = differentiates_by(binding->value, parameters.items[i]->text);
        if (signature[i] == PDEC_NONE)
            symbol.kind = SYMBOL_FUNCTION;
    }
    const size_t quadratures = checker->quadrature_count;
    /* A function is tried on poison, which finds the mistakes that no argument could mend. */
    if (symbol.kind == SYMBOL_FUNCTION)
        expand(checker, binding->value, &symbol, PDEC_MAKE(checker->arena, Value, symbol.arity));
    else if (symbol.arity == parameters.count)
        symbol.value = evaluate(checker, binding->value);
    symbol.has_quadrature = checker->quadrature_count > quadratures;
    scope_declare(checker, binding->names.items[0], symbol);
}
