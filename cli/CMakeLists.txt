# The lakescan command. It reads tables through the public header alone. It links the library's
# objects, not the archive, whose private symbols are hidden, to share the helpers of the lowest layers.

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(lakescan_cli ${sources})
target_include_directories(lakescan_cli PRIVATE .)
target_link_libraries(lakescan_cli PRIVATE ${layer_targets})
set_target_properties(lakescan_cli PROPERTIES OUTPUT_NAME lakescan
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
