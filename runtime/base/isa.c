#include "base/isa.h"

#ifdef __x86_64__
#include <sys/platform/x86.h>

bool pdec_isa_is_native(PdecIsa isa) {
    return isa != PDEC_ISA_NEON;
}

/* All of x86-64-v3 and v4, since LLVM may use any part of a level. glibc is asked rather than the processor: it also
 * knows which registers the kernel saves, and what GLIBC_TUNABLES has switched off. AVX512VL is bit 31, where
 * the shift in glibc 2.36 overflows. */
bool pdec_isa_runs_here(PdecIsa isa) {
    const bool has_v3 = CPU_FEATURE_ACTIVE(AVX2) && CPU_FEATURE_ACTIVE(FMA) && CPU_FEATURE_ACTIVE(F16C) &&
                        CPU_FEATURE_ACTIVE(BMI1) && CPU_FEATURE_ACTIVE(BMI2) && CPU_FEATURE_ACTIVE(LZCNT) &&
                        CPU_FEATURE_ACTIVE(MOVBE);
    const bool has_v4 = has_v3 && CPU_FEATURE_ACTIVE(AVX512F) && CPU_FEATURE_ACTIVE(AVX512BW) &&
                        CPU_FEATURE_ACTIVE(AVX512CD) && CPU_FEATURE_ACTIVE(AVX512DQ) &&
                        __builtin_cpu_supports("avx512vl");
    return isa == PDEC_ISA_SSE2 || (isa == PDEC_ISA_AVX2 && has_v3) || (isa == PDEC_ISA_AVX512 && has_v4);
}
#else
bool pdec_isa_is_native(PdecIsa isa) {
    return isa == PDEC_ISA_NEON;
}

bool pdec_isa_runs_here(PdecIsa isa) {
    return pdec_isa_is_native(isa);
}
#endif

const char *pdec_isa_name(PdecIsa isa) {
    static const char *const names[PDEC_ISA_COUNT] = {"avx512", "avx2", "sse2", "neon"};
    return names[isa];
}

PdecIsa pdec_isa_of_host(void) {
    PdecIsa isa = PDEC_ISA_AVX512;
    while (isa < PDEC_ISA_NEON && !pdec_isa_runs_here(isa))
        isa++;
    return isa;
}
