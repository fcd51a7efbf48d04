# The lakescan command. It reads tables through the public header alone. It links the library's
# objects, not the archive, whose private symbols are hidden, to share the helpers of the lowest layers.
# The Python package links all of it but `main`.

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(lakescan_command OBJECT ${sources})
target_include_directories(lakescan_command PUBLIC .)
target_link_libraries(lakescan_command PRIVATE ${layer_targets})

add_executable(lakescan_cli main.c)
target_link_libraries(lakescan_cli PRIVATE lakescan_command ${layer_targets})
set_target_properties(lakescan_cli PROPERTIES OUTPUT_NAME lakescan
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
