/* Networks: their outputs, their shape, and the features that their first layer reads. */
#ifndef PDEC_MODEL_NETWORK_H
#define PDEC_MODEL_NETWORK_H

#include "model/checker.h"

void network_declare(Checker *checker, const Binding *binding);

#endif
