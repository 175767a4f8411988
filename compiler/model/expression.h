/* Operators, lists and conditions. */
#ifndef PDEC_MODEL_EXPRESSION_H
#define PDEC_MODEL_EXPRESSION_H

#include "model/checker.h"

Value evaluate(Checker *checker, const Expr *expr);
Value evaluate_numbers(Checker *checker, const Expr *expr);
Value evaluate_scalar(Checker *checker, const Expr *expr);
Value evaluate_condition(Checker *checker, const Expr *expr);

/* Whether the comparison continues a chain; reports one that holds `=`. */
bool expr_is_chained(const Expr *comparison);
bool chain_check(Checker *checker, const Expr *comparison);

#endif
