/* Signals that end training after the current step, so that its work is kept. */
#ifndef PDEC_TRAIN_INTERRUPT_H
#define PDEC_TRAIN_INTERRUPT_H

#include <signal.h>

typedef struct {
    struct sigaction before[6];
} PdecInterrupts;

/* Catches SIGINT, SIGTERM, SIGHUP and SIGXCPU until the release, however often they come: `timeout` and `mpirun` send
 * one twice. Meanwhile a closed pipe or a limit on file sizes makes a write fail, and no more. */
void pdec_interrupts_catch(PdecInterrupts *interrupts);
void pdec_interrupts_release(const PdecInterrupts *interrupts);

bool pdec_is_interrupted(void);

#endif
