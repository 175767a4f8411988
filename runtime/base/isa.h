/* The instruction sets that code is generated for, and which of them this processor runs. */
#ifndef PDEC_BASE_ISA_H
#define PDEC_BASE_ISA_H

#include <stdbool.h>

/* Within an architecture, the widest comes first. */
typedef enum {
    ISA_AVX512,
    ISA_AVX2,
    ISA_SSE2,
    ISA_NEON,
    ISA_COUNT
} Isa;

const char *isa_name(Isa isa);
bool isa_is_native(Isa isa); /* it belongs to this processor's architecture */
bool isa_runs_here(Isa isa);
Isa isa_of_host(void); /* the widest that runs here */

#endif
