/* A trainer's data, as input for the assembler: a deep copy of a PdecTrainer. The bytes go to one file as they are, and
 * the assembly only cuts that file up and puts addresses between the pieces. So none of a user's text is ever parsed,
 * and the trainer has nothing to decode when it starts. */
#ifndef PDEC_TRAINER_IMAGE_H
#define PDEC_TRAINER_IMAGE_H

#include "trainer/trainer.h"

typedef struct {
    FILE *assembly, *bytes;
    const char *bytes_path; /* where the assembler will find `bytes` */
} Image;

/* Defines the two symbols of trainer/trainer.h. `codes` has the symbol of each instruction set's PdecCode, or nullptr.
 */
void image_write(const Image *image, const PdecTrainer *trainer, const char *const codes[PDEC_ISA_COUNT]);

#endif
