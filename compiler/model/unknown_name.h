/* What an unknown name was probably meant to be. */
#ifndef PDEC_MODEL_UNKNOWN_NAME_H
#define PDEC_MODEL_UNKNOWN_NAME_H

#include "model/checker.h"

Value name_report_unknown(Checker *checker, const Expr *expr);

#endif
