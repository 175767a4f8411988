#include "cli/emit.h"

#include "base/memory.h"
#include "cli/commands.h"
#include "compile.h"
#include "model/listing.h"
#include "syntax/parse.h"

#include <stdlib.h>

static void print_plan(const Plan *plan, EmitStage stage) {
    const PdecProgram *program = &plan->problem->program;
    if (stage >= STAGE_LLVM) {
        const Emitted code =
            codegen_emit(plan, pdec_isa_of_host(), stage == STAGE_LLVM ? FORM_LLVM : FORM_ASSEMBLY, "pdec_code");
        fwrite(code.bytes, 1, code.size, stdout);
        free(code.bytes);
        return;
    }
    for (size_t t = 0; t < program->term_count; t++)
        if (stage == STAGE_RESIDUALS)
            listing_term(stdout, plan->problem, t, SIZE_MAX);
        else
            printf("%s: %s\n", program->terms[t].name, plan->stream_names[program->terms[t].kernel]);
}

void emit_stage(const CheckRequest *request, EmitStage stage, PdecPrecision precision, PdecArena *arena,
                PdecDiagnostics *diagnostics) {
    if (stage == STAGE_AST) {
        const Tree *tree = syntax_parse(arena, request->file, diagnostics);
        if (tree)
            tree_print(stdout, tree);
        return;
    }
    const Plan *plan = compile_plan(request, precision, diagnostics);
    if (plan) {
        print_plan(plan, stage);
        problem_destroy(plan->problem);
    }
}

const PdecFlag *emit_stage_flag(void) {
    static const PdecFlag stage_flag = {.name = "stage",
                                        .kind = PDEC_FLAG_CHOICE,
                                        .value = "ast|residuals|streams|llvm|asm",
                                        .help = "what to print (default residuals)"};
    return &stage_flag;
}

PdecExit command_emit(int argc, char **argv, PdecArena *arena) {
    EmitStage stage = STAGE_RESIDUALS;
    PdecPrecision precision = PDEC_F64;
    PdecWords sets = {};
    const PdecFlagGroup groups[] = {{.flags = emit_stage_flag(), .count = 1, .fields = &stage},
                                    command_precision_flag(&precision),
                                    command_set_flag(&sets)};
    const PdecCommandLine line = {.command = "pdec emit",
                                  .about = "Prints what one stage of the compiler makes of a program.",
                                  .groups = groups,
                                  .group_count = PDEC_LENGTH(groups)};
    CheckRequest request;
    const PdecExit status = command_take_program(line, argc, argv, arena, &sets, &request);
    if (status != PDEC_PROCEED)
        return status;
    PdecDiagnostics diagnostics = {.stream = stderr};
    emit_stage(&request, stage, precision, arena, &diagnostics);
    return diagnostics.error_count ? command_blame(&request) : PDEC_EXIT_SUCCESS;
}
