/* Values: a shape, and a node for each component. */
#ifndef PDEC_MODEL_VALUE_H
#define PDEC_MODEL_VALUE_H

#include "model/checker.h"

static inline size_t value_size(Value value) {
    return value.rows * value.columns;
}

Value value_number(Checker *checker, Node node);
Value value_condition(Checker *checker, Node node);

/* Numbers of that shape, whose components the caller fills in through `nodes`. */
Value value_create(Checker *checker, size_t rank, size_t rows, size_t columns, Node **nodes);
Value value_like(Checker *checker, Value shape, Node **nodes);

/* The operator on each component. */
Value value_apply(Checker *checker, Op op, Value operand);

/* "a number", "a vector of 3", ... */
const char *value_describe(Checker *checker, Value value);
bool value_reads(const Checker *checker, Value value, unsigned reads);

/* Makes two shapes equal by spreading a literal 0, or reports that they differ. */
bool value_match(Checker *checker, const Expr *at, const char *action, Value *a, Value *b);

/* Replaces coordinates or variables, all at once. */
Value value_substitute(Checker *checker, const Expr *at, Value value, const Node *from, const Node *to, size_t count);

#endif
