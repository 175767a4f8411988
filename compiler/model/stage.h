/* A `train` statement. Its options are kept as text, since the runtime declares them and checks them. */
#ifndef PDEC_MODEL_STAGE_H
#define PDEC_MODEL_STAGE_H

#include "model/checker.h"

void stage_declare(Checker *checker, const Expr *method);

#endif
