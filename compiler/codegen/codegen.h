/* A plan becomes vector code. This room alone includes LLVM. */
#ifndef PDEC_CODEGEN_CODEGEN_H
#define PDEC_CODEGEN_CODEGEN_H

#include "base/isa.h"
#include "plan/plan.h"

typedef enum {
    FORM_OBJECT, /* position-independent; it exports one PdecCode under the name `symbol` */
    FORM_ASSEMBLY,
    FORM_LLVM
} CodeForm;

typedef struct {
    char *bytes; /* released with free(), and followed by a zero byte */
    size_t size;
} Emitted;

Emitted codegen_emit(const Plan *plan, PdecIsa isa, CodeForm form, const char *symbol);

/* An object loaded into this process by ORC: the very one that a trainer links. */
typedef struct Jit Jit;

Jit *jit_create(const Plan *plan, PdecIsa isa);
const PdecCode *jit_code(const Jit *jit);
void jit_destroy(Jit *jit);

#endif
