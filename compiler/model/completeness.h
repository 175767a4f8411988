/* What a program as a whole leaves out: terms, initial conditions, parts of the boundary. */
#ifndef PDEC_MODEL_COMPLETENESS_H
#define PDEC_MODEL_COMPLETENESS_H

#include "model/checker.h"

void completeness_check(Checker *checker);

#endif
