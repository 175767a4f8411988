#include "model/option.h"

#include "syntax/suggest.h"

#include <string.h>

static size_t find_word(const char *word, const char *const *words) {
    for (size_t i = 0; words[i]; i++)
        if (strcmp(word, words[i]) == 0)
            return i;
    return PDEC_NONE;
}

static const char *offer_words(Checker *checker, const char *word, const char *const *words) {
    Suggestion near = {.word = word};
    const char *list = "";
    for (size_t i = 0; words[i]; i++) {
        suggestion_consider(&near, words[i]);
        list = TEXT("%s%s`%s`", list, list_separator(i, words[i + 1] ? SIZE_MAX : i + 1, " or "), words[i]);
    }
    return near.best ? TEXT("did you mean `%s`?", near.best) : TEXT("use %s", list);
}

static bool sort_option(Checker *checker, const Expr *option, const char *owner, const char *const *names,
                        const Expr **values) {
    if (!expr_is_naming(option)) {
        checker_fail(checker, option, TEXT("options have names, as in `%s = ...`", names[0]),
                     "expected an option of %s", owner);
        return false;
    }
    const Expr *name = expr_operand(option, 0);
    const size_t which = find_word(name->text, names);
    if (which == PDEC_NONE)
        checker_fail(checker, name, offer_words(checker, name->text, names), "%s has no option `%s`", owner,
                     name->text);
    else if (values[which])
        checker_fail(checker, name, "remove one of them", "`%s` is given twice", name->text);
    else
        values[which] = expr_operand(option, 1);
    return which != PDEC_NONE;
}

bool options_sort(Checker *checker, Exprs given, const char *owner, const char *const *names, const Expr **values) {
    bool is_valid = true;
    for (size_t i = 0; names[i]; i++)
        values[i] = nullptr;
    for (size_t i = 0; i < given.count; i++)
        is_valid &= sort_option(checker, given.items[i], owner, names, values);
    return is_valid;
}

size_t option_choose(Checker *checker, const Expr *expr, const char *what, const char *const *words) {
    const char *word = checker_source(checker, expr);
    const size_t which = find_word(word, words);
    if (which == PDEC_NONE)
        checker_fail(checker, expr, offer_words(checker, word, words), "unknown %s `%s`", what, word);
    return which;
}
