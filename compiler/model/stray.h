/* A network knows nothing outside the domain, yet gives a number there. For each output this builds a kernel that says
 * where the output rests on such a number. */
#ifndef PDEC_MODEL_STRAY_H
#define PDEC_MODEL_STRAY_H

#include "model/checker.h"

/* How far an argument of a network's call lies outside its range, over the range. NODE_ZERO where it never can. */
Node stray_share(Checker *checker, const NodeInfo *call, size_t argument);

/* Gives each output its `strays`, once the domain and every `let` are known. */
void strays_find(Checker *checker);

#endif
