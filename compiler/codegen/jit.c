#include "base/memory.h"
#include "codegen/target.h"

#include <llvm-c/Core.h>
#include <llvm-c/LLJIT.h>
#include <stdlib.h>

static const char symbol[] = "pdec_code";

struct Jit {
    LLVMOrcLLJITRef orc;
    const PdecCode *code;
};

/* The library is named, since the linker drops one that the compiler itself never calls. */
static void search_library(LLVMOrcJITDylibRef library, const char *path) {
    LLVMOrcDefinitionGeneratorRef generator = nullptr;
    llvm_check(LLVMOrcCreateDynamicLibrarySearchGeneratorForPath(&generator, path, 0, nullptr, nullptr));
    LLVMOrcJITDylibAddGenerator(library, generator);
}

Jit *jit_create(const Plan *plan, PdecIsa isa) {
    const Emitted object = codegen_emit(plan, isa, FORM_OBJECT, symbol);
    Jit *jit = PDEC_NEW(Jit, 1);
    llvm_check(LLVMOrcCreateLLJIT(&jit->orc, nullptr));
    LLVMOrcJITDylibRef library = LLVMOrcLLJITGetMainJITDylib(jit->orc);
    search_library(library, target_of(isa)->libmvec ? "libmvec.so.1" : "libm.so.6");
    llvm_check(LLVMOrcLLJITAddObjectFile(jit->orc, library,
                                         LLVMCreateMemoryBufferWithMemoryRangeCopy(object.bytes, object.size, symbol)));
    free(object.bytes);
    LLVMOrcExecutorAddress address = 0;
    llvm_check(LLVMOrcLLJITLookup(jit->orc, &address, symbol));
    jit->code = (const PdecCode *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr): ORC's form of an address */
    return jit;
}

const PdecCode *jit_code(const Jit *jit) {
    return jit->code;
}

void jit_destroy(Jit *jit) {
    llvm_check(LLVMOrcDisposeLLJIT(jit->orc));
    free(jit);
}
