/* Makes a trainer's executable, in memory. The linker reads and writes descriptors only, so it sees none of the user's
 * paths, and a build that is killed leaves nothing behind. */
#ifndef PDEC_TRAINER_LINK_H
#define PDEC_TRAINER_LINK_H

#include "plan/plan.h"
#include "trainer/trainer.h"

typedef struct {
    bool isas[PDEC_ISA_COUNT]; /* to hold the plan's code for */
    bool has_mpi;
} LinkOptions;

/* The executable, as an open file without a name. Reports and returns nullptr where the linker fails. */
FILE *trainer_link(const PdecTrainer *trainer, const Plan *plan, const LinkOptions *options,
                   PdecDiagnostics *diagnostics);

#endif
