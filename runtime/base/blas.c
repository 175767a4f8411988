#include "base/blas.h"

#include "base/isa.h"

#include <stdlib.h>

/* OpenBLAS chose its kernels before `main`, and these make it choose again. One that is built for a single processor
 * has neither. */
void gotoblas_dynamic_quit(void) __attribute__((weak));
void gotoblas_dynamic_init(void) __attribute__((weak));

void pdec_blas_fit_processor(void) {
    static const char *const cores[PDEC_ISA_COUNT] = {[PDEC_ISA_AVX2] = "Haswell", [PDEC_ISA_SSE2] = "Prescott"};
    const char *core = cores[pdec_isa_of_host()];
    if (!core || !gotoblas_dynamic_init)
        return;
    setenv("OPENBLAS_CORETYPE", core, 1);
    gotoblas_dynamic_quit();
    gotoblas_dynamic_init();
}
