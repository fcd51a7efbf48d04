# The Python package's extension, with the library linked in, and its copy of the command.
# scikit-build-core runs this; the root's pyproject.toml has its settings.

cmake_minimum_required(VERSION 3.18)
project(lakescan_python LANGUAGES C CXX)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)

# The library loads these only for remote files, and by name. It is given the name of an empty
# library that links them, so that auditwheel finds them and puts them in the wheel.
foreach(name CURL CRYPTO EXPAT)
  set(LAKESCAN_${name}_LIBRARY "$ORIGIN/libnetwork.so" CACHE STRING "")
endforeach()
file(CONFIGURE OUTPUT network.c CONTENT "")
add_library(network MODULE ${CMAKE_CURRENT_BINARY_DIR}/network.c)
target_link_libraries(network PRIVATE -Wl,--no-as-needed curl crypto expat)

add_subdirectory(../.. core EXCLUDE_FROM_ALL)
include(../../cmake/Compiler.cmake)

file(GLOB sources CONFIGURE_DEPENDS native/*.c)
python_add_library(_native MODULE ${sources})
target_compile_definitions(_native PRIVATE Py_LIMITED_API=0x030B0000)
set_target_properties(_native PROPERTIES SUFFIX .abi3.so)
# The engines' adapters call this copy of the library, which they find loaded under this soname.
# Another copy in the process must not take over its symbols.
target_link_libraries(_native PRIVATE -Wl,--whole-archive $<TARGET_FILE:lakescan_static>
                      -Wl,--no-whole-archive lakescan_static ${CMAKE_DL_LIBS})
file(CONFIGURE OUTPUT exports.map CONTENT "{ global: lakescan_*; PyInit__native; local: *; };")
target_link_options(_native PRIVATE -Wl,--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map
                    -Wl,-Bsymbolic -Wl,-soname,liblakescan_python.so)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/link)
file(CREATE_LINK ../_native.abi3.so ${CMAKE_CURRENT_BINARY_DIR}/link/liblakescan.so SYMBOLIC)
add_dependencies(_native lakescan_cli)
set_target_properties(lakescan_cli PROPERTIES OUTPUT_NAME command)

install(TARGETS _native network lakescan_cli DESTINATION lakescan)
