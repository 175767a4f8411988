/* Fields, polygons and Karhunen-Loeve fields: what the runtime evaluates for generated code. */
#ifndef PDEC_MODEL_EXTERNAL_H
#define PDEC_MODEL_EXTERNAL_H

#include "model/builtin.h"

Builtin external_polygon, external_kle;

void field_declare(Checker *checker, const Statement *statement);

/* 1 where the arguments of a network's call lie outside the domain, and else 0. */
Node external_outside(Checker *checker, const NodeInfo *call);

#endif
