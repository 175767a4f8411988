#include "codegen/codegen.h"

#include "base/memory.h"
#include "codegen/module.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

/* The graph is simplified and the loops are blocked already, so little is left to do, and compiling stays quick. */
static const char passes[] = "function(sroa,early-cse,loop-mssa(loop-rotate),dce)";

static Emitted copy_bytes(const char *bytes, size_t size) {
    return (Emitted){memcpy(pdec_allocate(size + 1, 1), bytes, size), size};
}

static void optimise(LLVMModuleRef module, LLVMTargetMachineRef machine) {
    char *message = nullptr;
    if (LLVMVerifyModule(module, LLVMReturnStatusAction, &message))
        llvm_fail(message);
    LLVMDisposeMessage(message);
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    llvm_check(LLVMRunPasses(module, passes, machine, options));
    LLVMDisposePassBuilderOptions(options);
}

static Emitted write_module(LLVMModuleRef module, LLVMTargetMachineRef machine, CodeForm form) {
    if (form == FORM_LLVM) {
        char *text = LLVMPrintModuleToString(module);
        const Emitted emitted = copy_bytes(text, strlen(text));
        LLVMDisposeMessage(text);
        return emitted;
    }
    char *message = nullptr;
    LLVMMemoryBufferRef buffer = nullptr;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, form == FORM_OBJECT ? LLVMObjectFile : LLVMAssemblyFile,
                                            &message, &buffer))
        llvm_fail(message);
    const Emitted emitted = copy_bytes(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
    LLVMDisposeMemoryBuffer(buffer);
    return emitted;
}

Emitted codegen_emit(const Plan *plan, PdecIsa isa, CodeForm form, const char *symbol) {
    Emitter emitter = {.target = target_of(isa), .context = LLVMContextCreate()};
    LLVMTargetMachineRef machine = target_machine_create(emitter.target);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
    emitter.module = LLVMModuleCreateWithNameInContext("pdec", emitter.context);
    emitter.builder = LLVMCreateBuilderInContext(emitter.context);
    emitter.pointer = LLVMPointerTypeInContext(emitter.context, 0);
    emitter.size = LLVMInt64TypeInContext(emitter.context);
    emitter = emitter_for(&emitter, plan->problem->program.precision, 0);
    LLVMSetTarget(emitter.module, emitter.target->triple);
    LLVMSetModuleDataLayout(emitter.module, layout);

    emit_module(&emitter, plan, symbol);
    optimise(emitter.module, machine);
    const Emitted emitted = write_module(emitter.module, machine, form);

    LLVMDisposeBuilder(emitter.builder);
    LLVMDisposeModule(emitter.module);
    LLVMContextDispose(emitter.context);
    LLVMDisposeTargetData(layout);
    LLVMDisposeTargetMachine(machine);
    return emitted;
}
