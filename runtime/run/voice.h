/* A job of many ranks speaks with one voice. The leader prints as a single process does. The others hold their messages
 * back, and one of them speaks only of a failure that the leader did not meet. */
#ifndef PDEC_RUN_VOICE_H
#define PDEC_RUN_VOICE_H

#include "ranks/ranks.h"
#include "run/flags.h"

/* Before anything is printed, and after it all. */
void pdec_voice_hold(const PdecRanks *ranks);
void pdec_voice_drop(const PdecRanks *ranks);

/* After a part of the work that may fail on some ranks alone. PDEC_PROCEED where all came with that. Otherwise the
 * first that did not has its say, and all get its status. */
PdecExit pdec_voice_settle(const PdecRanks *ranks, PdecExit status);

/* Likewise, where the failure is an error. */
bool pdec_voice_all_well(const PdecRanks *ranks, bool is_well);

#endif
