/* The functions of a plan, and the PdecCode that lists them. */
#ifndef PDEC_CODEGEN_MODULE_H
#define PDEC_CODEGEN_MODULE_H

#include "codegen/emitter.h"

/* `emitter` is for the vectors of the networks' layers. */
void emit_module(const Emitter *emitter, const Plan *plan, const char *symbol);

#endif
