#include "model/setting.h"

#include "model/scope.h"
#include "syntax/suggest.h"

#include <string.h>

static const char *setting_name(Checker *checker, const char *setting) {
    setting += strspn(setting, " ");
    return TEXT("%.*s", (int)strcspn(setting, " ="), setting);
}

const char *setting_for(Checker *checker, const char *name) {
    for (size_t i = checker->request->setting_count; i-- > 0;)
        if (strcmp(setting_name(checker, checker->request->settings[i]), name) == 0)
            return checker->request->settings[i];
    return nullptr;
}

void settings_check_names(Checker *checker) {
    for (size_t i = 0; i < checker->request->setting_count; i++) {
        Suggestion near = {.word = setting_name(checker, checker->request->settings[i])};
        bool is_known = false;
        for (const Symbol *symbol = checker->scope; symbol; symbol = symbol->outer)
            if (symbol->kind == SYMBOL_CONSTANT || symbol->kind == SYMBOL_UNKNOWN) {
                suggestion_consider(&near, symbol->name);
                is_known |= strcmp(symbol->name, near.word) == 0;
            }
        if (!is_known)
            checker_fail(checker, nullptr,
                         near.best ? TEXT("did you mean `%s`?", near.best)
                                   : "only a `const` or an `unknown` can be set",
                         "`--set` names `%s`, but the program has no such constant", near.word);
    }
}
