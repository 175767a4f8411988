#include "model/unknown_name.h"

#include "base/memory.h"
#include "model/scope.h"
#include "syntax/suggest.h"

#include <ctype.h>
#include <string.h>

static bool is_declared_later(const Checker *checker, const Expr *expr) {
    for (size_t s = 0; s < checker->tree->count; s++) {
        const Statement *statement = &checker->tree->statements[s];
        for (size_t b = 0; b < statement->binding_count; b++)
            for (size_t n = 0; n < statement->bindings[b].names.count; n++)
                if (strcmp(statement->bindings[b].names.items[n]->text, expr->text) == 0)
                    return true;
    }
    return false;
}

static const char *skip_digits(const char *text) {
    while (isdigit((unsigned char)*text))
        text++;
    return text;
}

/* `du/dx`, `d2u/dx2` and `dudx` */
static const char *help_for_leibniz(Checker *checker, const char *name) {
    if (name[0] != 'd')
        return NULL;
    const char *rest = skip_digits(name + 1);
    for (const Symbol *symbol = checker->scope; symbol; symbol = symbol->outer) {
        const size_t length = strlen(symbol->name);
        if (symbol->kind != SYMBOL_NETWORK || !symbol->arity || strncmp(rest, symbol->name, length) != 0 ||
            (rest[length] && rest[length] != 'd'))
            continue;
        const char *by = symbol->binding->parameters.items[0]->text;
        return TEXT("derivatives are written `%s_%s`, `%s_%s%s` or `diff(%s, %s, 2)`", symbol->name, by, symbol->name,
                    by, by, symbol->name, by);
    }
    return NULL;
}

static const char *help_for_habit(const char *name) {
    static const char *const habits[][2] = {
        {"e", "write `exp(1)`, and `exp(x)` for a power of it"},
        {"i", "numbers are real: give a complex field two outputs, its real and imaginary parts"},
        {"inf", "a range must be finite: end it where the solution has settled"},
        {"pow", "write `a^b`"},
        {"arcsin", "did you mean `asin`?"},
        {"arccos", "did you mean `acos`?"},
        {"arctan", "did you mean `atan`?"},
        {"heaviside", "write `if(x > 0, 1, 0)`"},
        {"step", "write `if(x > 0, 1, 0)`"},
        {"delta", "a point source is a jump in the flux between two networks, or a narrow bump"},
        {"sech", "write `1/cosh(x)`"},
        {"lap", "did you mean `laplacian`?"},
        {"Δ", "write `laplacian(u)`"},
        {"n", "the outward normal is `normal`, and the derivative along it `dn(u)`"},
        {"normal_x", "a component of the normal is `normal[1]`"},
        {"t", "declare it first, as in `time t in [0, 1]`"},
        {"x", "declare it first, as in `space x in [0, 1]`"},
    };
    for (size_t i = 0; i < PDEC_LENGTH(habits); i++)
        if (strcmp(name, habits[i][0]) == 0)
            return habits[i][1];
    return NULL;
}

/* `xy` for `x*y` */
static const char *help_for_product(Checker *checker, const char *name) {
    for (const Symbol *symbol = checker->scope; symbol; symbol = symbol->outer) {
        const size_t length = strlen(symbol->name);
        if (strncmp(name, symbol->name, length) != 0)
            continue;
        if (scope_find(checker, name + length) || scope_shorthand(checker, name + length).base)
            return TEXT("multiplication is always written: `%s*%s`", symbol->name, name + length);
    }
    return NULL;
}

static const char *help_for_near_miss(Checker *checker, const char *name) {
    Suggestion near = {.word = name};
    for (const Symbol *symbol = checker->scope; symbol; symbol = symbol->outer)
        suggestion_consider(&near, symbol->name);
    for (size_t i = 0; builtin_name(i); i++)
        suggestion_consider(&near, builtin_name(i));
    return near.best ? TEXT("did you mean `%s`?", near.best) : NULL;
}

static const Symbol *function_before_underscore(Checker *checker, const char *name) {
    const char *underscore = strchr(name, '_');
    const Symbol *base = underscore ? scope_find(checker, TEXT("%.*s", (int)(underscore - name), name)) : NULL;
    return base && base->arity > 0 ? base : NULL;
}

/* The `dx2` of `d2u/dx2` is part of a mistake that has been reported. */
static bool is_denominator_of_error(const Checker *checker, const Expr *expr) {
    const Expr *last = checker->error_count ? checker->reported[checker->error_count - 1] : NULL;
    return last && last->kind == EXPR_NAME && last->text[0] == 'd' && expr->text[0] == 'd' &&
           last->file == expr->file && last->span.end + 1 == expr->span.start &&
           expr->file->text[last->span.end] == '/';
}

Value name_report_unknown(Checker *checker, const Expr *expr) {
    const char *name = expr->text, *message = TEXT("unknown name `%s`", name);
    if (is_denominator_of_error(checker, expr))
        return POISON;
    if (is_declared_later(checker, expr))
        return checker_fail(checker, expr, "move its declaration above this statement",
                            "`%s` is used before it is declared", name);
    const Symbol *base = function_before_underscore(checker, name);
    if (base)
        return checker_fail_labelled(
            checker, expr, TEXT("`%s` depends on %s", base->name, scope_list_signature(checker, base)),
            strcmp(strchr(name, '_'), "_n") == 0
                ? TEXT("the derivative along the normal is `dn(%s)`", base->name)
                : TEXT("did you mean `%s_%s`?", base->name, base->binding->parameters.items[0]->text),
            message);
    const char *help = help_for_leibniz(checker, name);
    help = help ? help : help_for_habit(name);
    help = help ? help : help_for_product(checker, name);
    help = help ? help : help_for_near_miss(checker, name);
    return checker_fail_labelled(checker, expr, NULL, help ? help : "declare it first, with `const` or `let`", message);
}
