/* What a run writes and plots. */
#ifndef PDEC_MODEL_OUTPUT_H
#define PDEC_MODEL_OUTPUT_H

#include "model/checker.h"

void output_declare(Checker *checker, const Statement *statement);

/* Adds the expressions of the request, or the default outputs, once all statements are read. */
void outputs_close(Checker *checker);

#endif
