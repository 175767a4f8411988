/* What `pdec build` links to the runtime, which makes the two a trainer. */
#ifndef PDEC_TRAINER_TRAINER_H
#define PDEC_TRAINER_TRAINER_H

#include "base/isa.h"
#include "points/instance.h"
#include "run/flags.h"

typedef struct {
    const PdecProgram *program;
    const PdecFileContent *files; /* one for each of the program's */
    size_t file_count;
    const char **sets; /* the NAME=VALUE that it was built with */
    size_t set_count;
    const double *constants; /* their values, for --help */
    size_t constant_total;
} PdecTrainer;

extern const PdecTrainer pdec_trainer;
extern const PdecCode *const pdec_trainer_codes[PDEC_ISA_COUNT]; /* nullptr for those that were left out */

#endif
