/* The program at the prompt, ready to train. */
#ifndef PDEC_CLI_REPL_LIVE_H
#define PDEC_CLI_REPL_LIVE_H

#include "compile.h"
#include "points/instance.h"

/* Start with the precision alone. After a change of constants the compiled program still has the earlier text, and
 * only the instance knows the new values. */
typedef struct {
    PdecPrecision precision;
    Compiled *compiled;
    PdecInstance *instance;
    double compile_seconds;
} Live;

/* Brings it up to date with a program, which may be unfinished, and with its files. Compiles only where more than the
 * values of constants has changed. Reports and leaves it as it was on a mistake. */
bool live_update(Live *live, PdecText file, PdecArena *arena, PdecDiagnostics *diagnostics);
void live_release(Live *live);

/* As problem_check, but where there is no error the warnings are held back: they would come again with each change. */
Problem *live_check(const CheckRequest *request, PdecDiagnostics *diagnostics);

#endif
