/* Transcendental functions on vectors. */
#ifndef PDEC_CODEGEN_ELEMENTARY_H
#define PDEC_CODEGEN_ELEMENTARY_H

#include "codegen/emitter.h"

/* A function of the C library, by its name there: glibc's vector version where the target has one. */
Value emit_library_call(const Emitter *emitter, const char *name, const Value *arguments, size_t count);

/* Inline approximations, good to a few units in the last place. */
Value emit_tanh(const Emitter *emitter, Value x);
Value emit_sigmoid(const Emitter *emitter, Value x);
Value emit_softplus(const Emitter *emitter, Value x);

/* Likewise, for the moderate arguments of hidden units. Errors of the sine and of erfc are small in absolute terms, the
 * sine's up to 1e4 in f32 and 1e8 in f64. The exponential stops short of 0 and of infinity. */
Value emit_sine(const Emitter *emitter, Value x, bool is_cosine);
Value emit_erfc(const Emitter *emitter, Value x);
Value emit_exp(const Emitter *emitter, Value x);

#endif
