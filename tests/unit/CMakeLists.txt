# Each tests/unit/LAYER/NAME_test.c is one cmocka program, linked with its layer and those below.
# The other sources in that folder are shared by its programs.

pkg_check_modules(test_dependencies REQUIRED IMPORTED_TARGET cmocka snappy libbrotlienc)

set(below "")
foreach(layer os base simd column expr store file scan exec)
  if(TARGET layer_${layer})
    list(APPEND below layer_${layer})
  endif()
  file(GLOB programs CONFIGURE_DEPENDS ${layer}/*_test.c)
  file(GLOB support CONFIGURE_DEPENDS ${layer}/*.c)
  list(FILTER support EXCLUDE REGEX "_test\\.c$")
  foreach(source IN LISTS programs)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source} ${support})
    target_include_directories(${name} PRIVATE .)
    target_link_libraries(${name} PRIVATE ${below} PkgConfig::test_dependencies)
    add_test(NAME ${name} COMMAND ${name})
  endforeach()
endforeach()

add_subdirectory(api)
add_subdirectory(../faults ${PROJECT_BINARY_DIR}/tests/faults)
if(table_formats)
  add_subdirectory(../fuzz ${PROJECT_BINARY_DIR}/tests/fuzz)
endif()

# Timing is no test, so it is built only when asked for.
add_executable(kernel_bench EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/bench/kernels.c)
target_include_directories(kernel_bench PRIVATE .)
target_link_libraries(kernel_bench PRIVATE layer_simd PkgConfig::test_dependencies)
