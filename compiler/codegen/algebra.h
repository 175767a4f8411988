/* The dense routines of program.h, in blocks that fit the target's registers. They know nothing of the problem. */
#ifndef PDEC_CODEGEN_ALGEBRA_H
#define PDEC_CODEGEN_ALGEBRA_H

#include "codegen/emitter.h"

Value emit_product(const Emitter *emitter);
Value emit_transpose(const Emitter *emitter);
Value emit_outer(const Emitter *emitter, size_t streams);

#endif
