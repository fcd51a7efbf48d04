# What the `cores` suite preloads. It builds this when it runs.

add_library(lock_profile MODULE EXCLUDE_FROM_ALL lock_profile.c)
set_target_properties(lock_profile PROPERTIES C_VISIBILITY_PRESET default)
target_link_libraries(lock_profile PRIVATE ${CMAKE_DL_LIBS})
