/* What one stage of the compiler makes of a program, for `emit` and for the prompt. */
#ifndef PDEC_CLI_EMIT_H
#define PDEC_CLI_EMIT_H

#include "model/check.h"
#include "run/flags.h"

typedef enum {
    STAGE_AST,
    STAGE_RESIDUALS,
    STAGE_STREAMS,
    STAGE_LLVM,
    STAGE_ASM
} EmitStage;

/* `--stage`, which sets an EmitStage. */
const PdecFlag *emit_stage_flag(void);

/* Prints to standard output, or reports the program's mistakes. */
void emit_stage(const CheckRequest *request, EmitStage stage, PdecPrecision precision, PdecArena *arena,
                PdecDiagnostics *diagnostics);

#endif
