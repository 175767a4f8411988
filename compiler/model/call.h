/* Names and calls. A network, a field and a `let` on coordinates are all a value on their own coordinates, and a call
 * substitutes into it. Any other `let` with parameters is evaluated anew for each call. */
#ifndef PDEC_MODEL_CALL_H
#define PDEC_MODEL_CALL_H

#include "model/checker.h"

/* A name, or a call of one. */
Value call_evaluate(Checker *checker, const Expr *expr);
Value call_symbol(Checker *checker, const Expr *at, const Symbol *symbol, const Value *arguments);
void let_declare(Checker *checker, const Binding *binding, bool is_output);

#endif
