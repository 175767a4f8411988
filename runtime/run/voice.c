#include "run/voice.h"

#include "base/memory.h"

#include <limits.h>
#include <stdio_ext.h>
#include <unistd.h>

enum {
    HELD_BYTES = 1 << 20
};

/* The stream's own buffer holds the messages, and lasts as long as the process. */
void pdec_voice_hold(const PdecRanks *ranks) {
    if (!pdec_ranks_leads(ranks) && freopen("/dev/null", "w", stdout))
        setvbuf(stderr, pdec_reserve(HELD_BYTES, 1), _IOFBF, HELD_BYTES);
}

void pdec_voice_drop(const PdecRanks *ranks) {
    if (!pdec_ranks_leads(ranks))
        __fpurge(stderr);
}

static void speak(size_t rank) {
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, HOST_NAME_MAX);
    if (__fpending(stderr))
        fprintf(stderr, "  = note: this is rank %zu, on %s\n", rank, host);
    fflush(stderr);
}

PdecExit pdec_voice_settle(const PdecRanks *ranks, PdecExit status) {
    const size_t own = pdec_ranks_own(ranks), count = pdec_ranks_count(ranks);
    const size_t first = count - (size_t)pdec_ranks_most(ranks, status == PDEC_PROCEED ? 0 : (double)(count - own));
    if (first == own && !pdec_ranks_leads(ranks))
        speak(own);
    pdec_voice_drop(ranks);
    return (PdecExit)pdec_ranks_most(ranks, first == own ? status : PDEC_PROCEED);
}

bool pdec_voice_all_well(const PdecRanks *ranks, bool is_well) {
    return pdec_voice_settle(ranks, is_well ? PDEC_PROCEED : PDEC_EXIT_ERROR) == PDEC_PROCEED;
}
