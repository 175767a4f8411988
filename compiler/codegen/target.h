/* What the generator needs to know of an instruction set. All else is the same for each. */
#ifndef PDEC_CODEGEN_TARGET_H
#define PDEC_CODEGEN_TARGET_H

#include "codegen/codegen.h"

#include <llvm-c/Error.h>
#include <llvm-c/TargetMachine.h>

typedef struct {
    const char *triple;
    const char *cpu; /* a level, never a model, so that a trainer and `run` have the same code */
    size_t vector_bytes, registers;
    char libmvec; /* the letter in the names of glibc's vector functions; 0 where they are not used */
} Target;

const Target *target_of(PdecIsa isa);
LLVMTargetMachineRef target_machine_create(const Target *target);

/* An error from LLVM is a fault of pdec's or of the installation, never of the program, and ends the process. */
[[noreturn]] void llvm_fail(const char *message);
void llvm_check(LLVMErrorRef error);

#endif
