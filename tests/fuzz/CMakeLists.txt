# The harnesses, under a main of our own and, where the library is built for it, under libFuzzer.

add_library(fuzz_harnesses OBJECT harness.c through_api.c direct.c)
pkg_check_modules(snappy REQUIRED IMPORTED_TARGET snappy)
target_link_libraries(fuzz_harnesses PUBLIC fault_support PkgConfig::snappy)

add_executable(fuzz_replay replay.c)
target_link_libraries(fuzz_replay PRIVATE fuzz_harnesses ${layer_targets})

if(LAKESCAN_SANITIZE MATCHES "fuzzer-no-link")
  add_executable(fuzzer $<TARGET_OBJECTS:fuzz_harnesses>)
  target_link_libraries(fuzzer PRIVATE fault_support PkgConfig::snappy ${layer_targets})
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
