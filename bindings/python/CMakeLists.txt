# The Python package's extension, with the library and the command linked in.
# scikit-build-core runs this; the root's pyproject.toml has its settings.

cmake_minimum_required(VERSION 3.18)
project(lakescan_python LANGUAGES C CXX)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)

# The library loads these on first use, and by name. It is given the name of an empty library that
# links them, so that auditwheel finds them and puts them in the wheel. SQLite stays the system's,
# which Python has loaded too: two copies in a process would release each other's locks.
file(CONFIGURE OUTPUT empty.c CONTENT "")
function(bundle module)
  add_library(${module} MODULE ${CMAKE_CURRENT_BINARY_DIR}/empty.c)
  target_link_libraries(${module} PRIVATE -Wl,--no-as-needed ${ARGN})
  install(TARGETS ${module} DESTINATION lakescan)
  foreach(library IN LISTS ARGN)
    string(TOUPPER ${library} name)
    set(LAKESCAN_${name}_LIBRARY "$ORIGIN/lib${module}.so" CACHE STRING "" FORCE)
  endforeach()
endfunction()
bundle(network curl crypto expat)
bundle(postgres pq)
bundle(configuration yaml)

add_subdirectory(../.. core EXCLUDE_FROM_ALL)
include(../../cmake/Compiler.cmake)

file(GLOB sources CONFIGURE_DEPENDS native/*.c)
python_add_library(_native MODULE ${sources})
target_compile_definitions(_native PRIVATE Py_LIMITED_API=0x030B0000)
set_target_properties(_native PROPERTIES SUFFIX .abi3.so)
get_directory_property(layer_targets DIRECTORY ../.. DEFINITION layer_targets)
target_link_libraries(_native PRIVATE lakescan_command ${layer_targets} ${CMAKE_DL_LIBS})
# The engines' adapters call this copy of the library, which they find loaded under this soname.
# Another copy in the process must not take over its symbols.
file(CONFIGURE OUTPUT exports.map CONTENT "{ global: lakescan_*; PyInit__native; local: *; };")
target_link_options(_native PRIVATE -Wl,--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map
                    -Wl,-Bsymbolic -Wl,-soname,liblakescan_python.so)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/link)
file(CREATE_LINK ../_native.abi3.so ${CMAKE_CURRENT_BINARY_DIR}/link/liblakescan.so SYMBOLIC)
# The tests hand calls from the plain program to the package.
add_dependencies(_native lakescan_cli)

install(TARGETS _native DESTINATION lakescan)
