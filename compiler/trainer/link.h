/* Makes a trainer's executable, in memory. The linker reads and writes descriptors only, so it sees none of the user's
 * paths, and a build that is killed leaves nothing behind. */
#ifndef PDEC_TRAINER_LINK_H
#define PDEC_TRAINER_LINK_H

#include "plan/plan.h"
#include "trainer/trainer.h"

/* The executable, with the plan's code for each of `isas`, as an open file without a name. Reports and returns NULL
 * where the linker fails. */
FILE *trainer_link(const PdecTrainer *trainer, const Plan *plan, const bool isas[PDEC_ISA_COUNT],
                   PdecDiagnostics *diagnostics);

#endif
