/* Options, which are written `name = value`, and words that pick one of a few choices. */
#ifndef PDEC_MODEL_OPTION_H
#define PDEC_MODEL_OPTION_H

#include "model/checker.h"

/* Sorts `name = value` items by the nullptr-terminated `names`; a value that is not given is nullptr. */
bool options_sort(Checker *checker, Exprs given, const char *owner, const char *const *names, const Expr **values);

/* Which of the nullptr-terminated words `expr` is; else reports and gives PDEC_NONE. */
size_t option_choose(Checker *checker, const Expr *expr, const char *what, const char *const *words);

#endif
