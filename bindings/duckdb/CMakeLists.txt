# The extension for DuckDB's Python package. It links neither DuckDB nor lakescan: both are in the
# process before it is opened. scikit-build-core runs this, with the settings in pyproject.toml.

cmake_minimum_required(VERSION 3.19)
project(lakescan_duckdb LANGUAGES C CXX)

set(DUCKDB_SOURCE "" CACHE PATH "The folder that scripts/fetch-duckdb prints")
set(LAKESCAN_LINK_DIR "" CACHE PATH "The folder `link` in the build of lakescan's own wheel")
set(root ${CMAKE_CURRENT_SOURCE_DIR}/../..)
include(${root}/cmake/Compiler.cmake)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp python/*.cpp)
list(FILTER sources EXCLUDE REGEX "/entry.cpp$")
add_library(extension MODULE ${sources})
# As one unit, since each would spend most of its time on DuckDB's headers.
set_target_properties(extension PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                      OUTPUT_NAME lakescan PREFIX "" SUFFIX .duckdb_extension)
target_include_directories(extension PRIVATE src ${root}/include ${root}/bindings/python/native)
target_include_directories(extension SYSTEM PRIVATE ${DUCKDB_SOURCE}/src/include
                           ${DUCKDB_SOURCE}/third_party/concurrentqueue
                           ${DUCKDB_SOURCE}/third_party/fmt/include
                           ${DUCKDB_SOURCE}/third_party/utf8proc/include)
# Assertions would change the layout of DuckDB's classes.
target_compile_definitions(extension PRIVATE NDEBUG DUCKDB_BUILD_LOADABLE_EXTENSION)
target_compile_options(extension PRIVATE -O2 -Wno-shadow)
target_link_options(extension PRIVATE -s)
target_link_libraries(extension PRIVATE -L${LAKESCAN_LINK_DIR} -llakescan)
add_custom_command(TARGET extension POST_BUILD
                   COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/append-footer $<TARGET_FILE:extension>)

string(REGEX MATCH "[0-9.]+$" duckdb_version ${DUCKDB_SOURCE})
configure_file(python/__init__.py.in __init__.py)

install(TARGETS extension DESTINATION lakescan_duckdb)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/__init__.py DESTINATION lakescan_duckdb)
