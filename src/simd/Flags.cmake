# Only the twins are compiled for an instruction set, the one that ends their file's name.
# os/processor.h checks for the same features at run time.

set(avx2_flags -mavx2 -mbmi -mbmi2 -mpopcnt)
set(avx512_flags ${avx2_flags} -mavx512f -mavx512bw -mavx512vl -mavx512dq -mavx512vbmi
                 -mavx512vbmi2)
foreach(instructions avx2 avx512)
  file(GLOB twins CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/x86/*_${instructions}.c)
  set_source_files_properties(${twins} PROPERTIES COMPILE_OPTIONS "${${instructions}_flags}")
endforeach()
