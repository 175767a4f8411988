/* A statement such as `equation` becomes terms: each a place and a kernel. */
#ifndef PDEC_MODEL_TERM_H
#define PDEC_MODEL_TERM_H

#include "model/checker.h"

void term_declare(Checker *checker, const Statement *statement);

#endif
