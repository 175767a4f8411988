#include "base/isa.h"

#ifdef __x86_64__
#include <sys/platform/x86.h>

bool isa_is_native(Isa isa) {
    return isa != ISA_NEON;
}

/* All of x86-64-v3 and v4, since LLVM may use any part of a level. glibc is asked rather than the processor: it also
 * knows which registers the kernel saves, and what GLIBC_TUNABLES has switched off. AVX512VL is bit 31, where
 * the shift in glibc 2.36 overflows. */
bool isa_runs_here(Isa isa) {
    const bool has_v3 = CPU_FEATURE_ACTIVE(AVX2) && CPU_FEATURE_ACTIVE(FMA) && CPU_FEATURE_ACTIVE(F16C) &&
                        CPU_FEATURE_ACTIVE(BMI1) && CPU_FEATURE_ACTIVE(BMI2) && CPU_FEATURE_ACTIVE(LZCNT) &&
                        CPU_FEATURE_ACTIVE(MOVBE);
    const bool has_v4 = has_v3 && CPU_FEATURE_ACTIVE(AVX512F) && CPU_FEATURE_ACTIVE(AVX512BW) &&
                        CPU_FEATURE_ACTIVE(AVX512CD) && CPU_FEATURE_ACTIVE(AVX512DQ) &&
                        __builtin_cpu_supports("avx512vl");
    return isa == ISA_SSE2 || (isa == ISA_AVX2 && has_v3) || (isa == ISA_AVX512 && has_v4);
}
#else
bool isa_is_native(Isa isa) {
    return isa == ISA_NEON;
}

bool isa_runs_here(Isa isa) {
    return isa_is_native(isa);
}
#endif

const char *isa_name(Isa isa) {
    static const char *const names[ISA_COUNT] = {"avx512", "avx2", "sse2", "neon"};
    return names[isa];
}

Isa isa_of_host(void) {
    Isa isa = ISA_AVX512;
    while (isa < ISA_NEON && !isa_runs_here(isa))
        isa++;
    return isa;
}
