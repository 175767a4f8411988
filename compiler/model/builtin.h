/* The table of built-in names, and the functions that act on each component. */
#ifndef PDEC_MODEL_BUILTIN_H
#define PDEC_MODEL_BUILTIN_H

#include "model/checker.h"

/* Its call has as many arguments as the table allows. */
typedef Value Builtin(Checker *checker, const Expr *call);

bool builtin_exists(const char *name);
Value builtin_evaluate(Checker *checker, const Expr *expr);

/* Reports a call with the wrong number of arguments. */
Value builtin_report_form(Checker *checker, const Expr *expr);

#endif
