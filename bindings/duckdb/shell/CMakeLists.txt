# The extension for DuckDB's own command line. That program exports none of DuckDB's C++ symbols, so
# this file holds a hidden copy of DuckDB, beside one of lakescan.

cmake_minimum_required(VERSION 3.19)
project(lakescan_duckdb_shell LANGUAGES C CXX)

set(DUCKDB_SOURCE "" CACHE PATH "The folder that scripts/fetch-duckdb prints")
set(DUCKDB_FLAGS -O2 CACHE STRING "How to compile DuckDB itself; -O0 is quicker to build")

include(DuckDB.cmake)
add_subdirectory(../../.. core EXCLUDE_FROM_ALL)
include(../../../cmake/Compiler.cmake)

file(GLOB sources CONFIGURE_DEPENDS ../src/*.cpp)
add_library(extension MODULE ${sources})
set_target_properties(extension PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                      OUTPUT_NAME lakescan PREFIX "" SUFFIX .duckdb_extension)
target_compile_definitions(extension PRIVATE DUCKDB_BUILD_LOADABLE_EXTENSION)
target_compile_options(extension PRIVATE -O2 -Wno-shadow)
file(CONFIGURE OUTPUT exports.map CONTENT "{ global: lakescan_duckdb_cpp_init; local: *; };")
target_link_options(extension PRIVATE -s -Wl,--gc-sections -Wl,--no-undefined
                    -Wl,--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map)
find_package(Threads REQUIRED)
target_link_libraries(extension PRIVATE duckdb lakescan_static Threads::Threads ${CMAKE_DL_LIBS})
add_custom_command(TARGET extension POST_BUILD
                   COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/../append-footer $<TARGET_FILE:extension>)
