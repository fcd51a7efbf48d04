/* What the processor runs. Each answer covers the features that simd/Flags.cmake gives to the
 * kernels of that name. */
#ifndef LS_OS_PROCESSOR_H
#define LS_OS_PROCESSOR_H

#include <stdbool.h>

#if defined(__x86_64__)

static inline bool ls_processor_runs_avx2(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
           __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
}

static inline bool ls_processor_runs_avx512(void) {
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vbmi2");
}

#endif

#endif
