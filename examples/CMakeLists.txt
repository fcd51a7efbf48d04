# Programs that use the shared library as any other project would.

add_executable(sum_column sum_column.c)
target_link_libraries(sum_column PRIVATE lakescan)

add_executable(count_in_threads count_in_threads.c)
target_link_libraries(count_in_threads PRIVATE lakescan Threads::Threads)
