/* The instruction sets that code is generated for, and which of them this processor runs. */
#ifndef PDEC_BASE_ISA_H
#define PDEC_BASE_ISA_H

/* Within an architecture, the widest comes first. */
typedef enum {
    PDEC_ISA_AVX512,
    PDEC_ISA_AVX2,
    PDEC_ISA_SSE2,
    PDEC_ISA_NEON,
    PDEC_ISA_COUNT
} PdecIsa;

const char *pdec_isa_name(PdecIsa isa);
bool pdec_isa_is_native(PdecIsa isa); /* it belongs to this processor's architecture */
bool pdec_isa_runs_here(PdecIsa isa);
PdecIsa pdec_isa_of_host(void); /* the widest that runs here */

#endif
