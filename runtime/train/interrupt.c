#include "train/interrupt.h"

#include "base/memory.h"

#include <stdatomic.h>

static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGXCPU, SIGPIPE, SIGXFSZ};
static_assert(PDEC_LENGTH(signals) == PDEC_LENGTH(((PdecInterrupts *)0)->before), "an action for each signal");

static atomic_bool is_interrupted;

static void note_interruption(int) {
    is_interrupted = true;
}

void pdec_interrupts_catch(PdecInterrupts *interrupts) {
    is_interrupted = false;
    for (size_t s = 0; s < PDEC_LENGTH(signals); s++) {
        sigaction(signals[s], nullptr, &interrupts->before[s]);
        /* Under nohup a hang-up is to be ignored. */
        const bool is_ignored = signals[s] == SIGPIPE || signals[s] == SIGXFSZ ||
                                (signals[s] == SIGHUP && interrupts->before[s].sa_handler == SIG_IGN);
        const struct sigaction action = {.sa_handler = is_ignored ? SIG_IGN : note_interruption,
                                         .sa_flags = SA_RESTART};
        sigaction(signals[s], &action, nullptr);
    }
}

void pdec_interrupts_release(const PdecInterrupts *interrupts) {
    for (size_t s = 0; s < PDEC_LENGTH(signals); s++)
        sigaction(signals[s], &interrupts->before[s], nullptr);
    is_interrupted = false;
}

bool pdec_is_interrupted(void) {
    return is_interrupted;
}
