/* Installs the twins that the processor runs. This file is compiled for any x86-64. */
#include "os/processor.h"
#include "simd/x86/install.h"

void ls_install_x86(ls_simd widest, ls_kernels *kernels) {
    if (widest < LS_SIMD_AVX2 || !ls_processor_runs_avx2()) {
        return;
    }
    kernels->name = "avx2";
    ls_install_bitmaps_avx2(kernels);
    ls_install_unpack_avx2(kernels);
    ls_install_move_avx2(kernels);
    ls_install_strings_avx2(kernels);
    ls_install_compare_avx2(kernels);
    ls_install_snappy_avx2(kernels);
    if (widest < LS_SIMD_AVX512 || !ls_processor_runs_avx512()) {
        return;
    }
    kernels->name = "avx512";
    ls_install_bitmaps_avx512(kernels);
    ls_install_unpack_avx512(kernels);
    ls_install_move_avx512(kernels);
    ls_install_strings_avx512(kernels);
    ls_install_compare_avx512(kernels);
    ls_install_snappy_avx512(kernels);
}
