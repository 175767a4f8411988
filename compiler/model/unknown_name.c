#include "model/unknown_name.h"

#include "base/memory.h"
#include "model/scope.h"
#include "syntax/suggest.h"

#include <ctype.h>
#include <string.h>

/* The binding that will declare the name, or nullptr. */
static const Binding *later_declaration(const Checker *checker, const Expr *expr) {
    for (size_t s = 0; s < checker->tree->count; s++) {
        const Statement *statement = &checker->tree->statements[s];
        for (size_t b = 0; b < statement->binding_count; b++)
            for (size_t n = 0; n < statement->bindings[b].names.count; n++)
                if (strcmp(statement->bindings[b].names.items[n]->text, expr->text) == 0)
                    return &statement->bindings[b];
    }
    return nullptr;
}

static Value report_early_use(Checker *checker, const Expr *expr, const Binding *declaration) {
    const PdecSpan use = checker_span(checker, expr);
    if (declaration->span.start < use.start && use.end <= declaration->span.end)
        return checker_fail(checker, expr, "a relation that it must satisfy is an `equation`, and a series is a `sum`",
                            "`%s` is used in its own declaration", expr->text);
    return checker_fail(checker, expr, "move its declaration above this statement",
                        "`%s` is used before it is declared", expr->text);
}

static const char *skip_digits(const char *text) {
    while (isdigit((unsigned char)*text))
        text++;
    return text;
}

/* `du/dx`, `d2u/dx2` and `dudx` */
static const char *help_for_leibniz(Checker *checker, const char *name) {
    if (name[0] != 'd')
        return nullptr;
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
    return nullptr;
}

/* `uxx` and `u_x_x` */
static const char *help_for_underscores(Checker *checker, const char *name) {
    for (const Symbol *symbol = checker->scope; symbol; symbol = symbol->outer) {
        const size_t length = strlen(symbol->name);
        if (symbol->kind != SYMBOL_NETWORK || strncmp(name, symbol->name, length) != 0)
            continue;
        char *meant = TEXT("%s_%s", symbol->name, name + length), *end = meant + length + 1;
        for (const char *at = name + length; *at; at++)
            if (*at != '_')
                *end++ = *at;
        *end = '\0';
        if (scope_shorthand(checker, meant).base)
            return TEXT("the derivative is written `%s`, and a product with `*`", meant);
    }
    return nullptr;
}

/* Pasted text has letters that look like those that are typed, and are not. */
static const char *help_for_look_alike(Checker *checker, const char *name) {
    static const char *const twins[][2] = {{"µ", "μ"}, {"ϕ", "φ"}, {"ϵ", "ε"}, {"ϑ", "θ"}, {"ϱ", "ρ"}};
    if (strstr(name, "\xf0\x9d"))
        return "this has the slanted or bold letters of a formula editor: type it again";
    for (size_t i = 0; i < 2 * PDEC_LENGTH(twins); i++) {
        const char *letter = twins[i / 2][i % 2], *twin = twins[i / 2][1 - i % 2], *at = strstr(name, letter);
        const char *other = at ? TEXT("%.*s%s%s", (int)(at - name), name, twin, at + strlen(letter)) : nullptr;
        if (other && scope_find(checker, other))
            return TEXT("did you mean `%s`? `%s` and `%s` are two characters", other, twin, letter);
    }
    return nullptr;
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
        {"asinh", "write `log(x + sqrt(x^2 + 1))`"},
        {"acosh", "write `log(x + sqrt(x^2 - 1))`"},
        {"atanh", "write `log((1 + x)/(1 - x))/2`"},
        {"cot", "write `1/tan(x)`"},
        {"sec", "write `1/cos(x)`"},
        {"csc", "write `1/sin(x)`"},
        {"coth", "write `1/tanh(x)`"},
        {"log2", "write `log(x)/log(2)`"},
        {"log1p", "write `log(1 + x)`"},
        {"sinc", "write `if(x = 0, 1, sin(x)/x)`"},
        {"cbrt", "write `sign(x)*abs(x)^(1/3)`"},
        {"ceil", "write `-floor(-x)`"},
        {"round", "write `floor(x + 0.5)`"},
        {"mean", "write `integral(f over domain)/integral(1 over domain)`"},
        {"d", "write a derivative as `u_x` or `diff(u, x)`"},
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
    return nullptr;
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
    return nullptr;
}

static const char *help_for_near_miss(Checker *checker, const char *name) {
    Suggestion near = {.word = name};
    for (const Symbol *symbol = checker->scope; symbol; symbol = symbol->outer)
        suggestion_consider(&near, symbol->name);
    for (size_t i = 0; builtin_name(i); i++)
        suggestion_consider(&near, builtin_name(i));
    return near.best ? TEXT("did you mean `%s`?", near.best) : nullptr;
}

static const Symbol *function_before_underscore(Checker *checker, const char *name) {
    const char *underscore = strchr(name, '_');
    const Symbol *base = underscore ? scope_find(checker, TEXT("%.*s", (int)(underscore - name), name)) : nullptr;
    return base && base->arity > 0 ? base : nullptr;
}

/* The `dx2` of `d2u/dx2` is part of a mistake that has been reported. */
static bool is_denominator_of_error(const Checker *checker, const Expr *expr) {
    const Expr *last = checker->error_count ? checker->reported[checker->error_count - 1] : nullptr;
    return last && last->kind == EXPR_NAME && last->text[0] == 'd' && expr->text[0] == 'd' &&
           last->file == expr->file && last->span.end + 1 == expr->span.start &&
           expr->file->text[last->span.end] == '/';
}

Value name_report_unknown(Checker *checker, const Expr *expr) {
    const char *name = expr->text, *message = TEXT("unknown name `%s`", name);
    if (is_denominator_of_error(checker, expr))
        return POISON;
    const Binding *declaration = later_declaration(checker, expr);
    if (declaration)
        return report_early_use(checker, expr, declaration);
    const char *help = help_for_underscores(checker, name);
    const Symbol *base = help ? nullptr : function_before_underscore(checker, name);
    if (base)
        return checker_fail_labelled(
            checker, expr, TEXT("`%s` depends on %s", base->name, scope_list_signature(checker, base)),
            strcmp(strchr(name, '_'), "_n") == 0
                ? TEXT("the derivative along the normal is `dn(%s)`", base->name)
                : TEXT("did you mean `%s_%s`?", base->name, base->binding->parameters.items[0]->text),
            message);
    help = help ? help : help_for_leibniz(checker, name);
    help = help ? help : help_for_look_alike(checker, name);
    help = help ? help : help_for_habit(name);
    help = help ? help : help_for_product(checker, name);
    help = help ? help : help_for_near_miss(checker, name);
    return checker_fail_labelled(checker, expr, nullptr, help ? help : "declare it first, with `const` or `let`",
                                 message);
}
