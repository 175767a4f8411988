#include "base/blas.h"

#include <stdlib.h>

/* OpenBLAS chose its kernels before `main`, and these make it choose again. One that is built for a single processor
 * has neither. */
[[gnu::weak]] void gotoblas_dynamic_quit(void);
[[gnu::weak]] void gotoblas_dynamic_init(void);

void pdec_blas_hold(PdecIsa isa) {
    static const char *const cores[PDEC_ISA_COUNT] = {[PDEC_ISA_AVX512] = "SkylakeX",
                                                      [PDEC_ISA_AVX2] = "Haswell",
                                                      [PDEC_ISA_SSE2] = "Prescott",
                                                      [PDEC_ISA_NEON] = "ARMV8"};
    if (!gotoblas_dynamic_init)
        return;
    setenv("OPENBLAS_CORETYPE", cores[isa], 1);
    gotoblas_dynamic_quit();
    gotoblas_dynamic_init();
}

void pdec_blas_fit_processor(void) {
    const PdecIsa isa = pdec_isa_of_host();
    if (isa == PDEC_ISA_AVX2 || isa == PDEC_ISA_SSE2)
        pdec_blas_hold(isa);
}
