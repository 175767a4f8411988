#include "codegen/target.h"

#include <llvm-c/Target.h>
#include <stdio.h>
#include <stdlib.h>

static const Target targets[PDEC_ISA_COUNT] = {
    [PDEC_ISA_AVX512] = {"x86_64-unknown-linux-gnu", "x86-64-v4", 64, 32, 'e'},
    [PDEC_ISA_AVX2] = {"x86_64-unknown-linux-gnu", "x86-64-v3", 32, 16, 'd'},
    [PDEC_ISA_SSE2] = {"x86_64-unknown-linux-gnu", "x86-64", 16, 16, 'b'},
    [PDEC_ISA_NEON] = {"aarch64-unknown-linux-gnu", "generic", 16, 32, 0},
};

const Target *target_of(PdecIsa isa) {
    return &targets[isa];
}

void llvm_fail(const char *message) {
    fprintf(stderr, "internal error: LLVM says: %s\n", message);
    abort();
}

void llvm_check(LLVMErrorRef error) {
    if (error)
        llvm_fail(LLVMGetErrorMessage(error));
}

static void register_back_ends(void) {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
}

LLVMTargetMachineRef target_machine_create(const Target *target) {
    register_back_ends();
    LLVMTargetRef back_end = nullptr;
    char *message = nullptr;
    if (LLVMGetTargetFromTriple(target->triple, &back_end, &message))
        llvm_fail(message);
    return LLVMCreateTargetMachine(back_end, target->triple, target->cpu, "", LLVMCodeGenLevelDefault, LLVMRelocPIC,
                                   LLVMCodeModelSmall);
}
