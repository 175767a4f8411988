/* All that `run` does before its first step, so that `check` and `build` find the mistakes that it would. */
#ifndef PDEC_CLI_REHEARSAL_H
#define PDEC_CLI_REHEARSAL_H

#include "compile.h"
#include "run/flags.h"
#include "run/verdict.h"

/* Each part is nullptr where the rehearsal did not get as far. */
typedef struct {
    PdecInstance *instance;
    PdecSession *session;
    PdecJudge *judge;
} Rehearsal;

/* `swaps` are the values of `--file`. Reports a mistake and returns its exit status; else PDEC_PROCEED. Either way the
 * rehearsal is to be ended. */
PdecExit rehearsal_start(Rehearsal *rehearsal, const Compiled *compiled, PdecWords swaps, PdecArena *arena,
                         PdecDiagnostics *diagnostics);
void rehearsal_end(const Rehearsal *rehearsal);

#endif
