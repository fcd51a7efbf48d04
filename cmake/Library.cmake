# The library: one object library per layer, joined into a shared and a static one.

include(cmake/Stores.cmake)
include(cmake/Catalogs.cmake)

set(layers os base simd column expr store file scan exec)
if(table_formats)
  list(APPEND layers table ${table_formats})
endif()
if(LAKESCAN_FOLDER)
  list(APPEND layers table/folder) # it needs nothing that the other formats share
endif()
list(APPEND layers catalog api)

set(objects "")
foreach(layer IN LISTS layers)
  get_filename_component(name ${layer} NAME)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${layer}/*.c src/${layer}/*.cpp)
  if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(FILTER sources EXCLUDE REGEX "/src/simd/x86/")
  endif()
  if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
    list(FILTER sources EXCLUDE REGEX "/src/simd/arm/")
  endif()
  if(layer STREQUAL "table")
    # What the formats share, without their own folders.
    list(FILTER sources EXCLUDE REGEX "/src/table/(delta|iceberg|hudi|folder)/")
  endif()
  if(layer STREQUAL "store")
    choose_stores(sources)
  endif()
  if(layer STREQUAL "catalog")
    choose_catalogs(sources)
  endif()
  add_library(layer_${name} OBJECT ${sources})
  target_include_directories(layer_${name} PUBLIC include src)
  target_link_libraries(layer_${name} PUBLIC lakescan_dependencies)
  if(layer MATCHES "^table")
    target_link_libraries(layer_${name} PUBLIC lakescan_format_dependencies)
  endif()
  list(APPEND objects $<TARGET_OBJECTS:layer_${name}>)
  list(APPEND layer_targets layer_${name})
endforeach()
target_link_libraries(layer_store PRIVATE lakescan_late_headers)
target_link_libraries(layer_catalog PRIVATE lakescan_late_headers)
if(TARGET layer_api)
  target_compile_definitions(layer_api PRIVATE LS_WITH_DELTA=$<BOOL:${LAKESCAN_DELTA}>
                                               LS_WITH_ICEBERG=$<BOOL:${LAKESCAN_ICEBERG}>
                                               LS_WITH_HUDI=$<BOOL:${LAKESCAN_HUDI}>
                                               LS_WITH_FOLDER=$<BOOL:${LAKESCAN_FOLDER}>)
endif()
include(src/simd/Flags.cmake OPTIONAL)

add_library(lakescan SHARED ${objects})
set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
target_link_options(lakescan PRIVATE -Wl,--version-script=${exports})
target_link_libraries(lakescan PRIVATE lakescan_dependencies lakescan_format_dependencies)
target_include_directories(lakescan PUBLIC include)
set_target_properties(lakescan PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
                      LINKER_LANGUAGE CXX LINK_DEPENDS ${exports})

# An archive has no export list, so its objects are merged and all other symbols made local.
set(merged ${PROJECT_BINARY_DIR}/lakescan_merged.o)
add_custom_command(
  OUTPUT ${merged}
  COMMAND ${CMAKE_LINKER} -r --force-group-allocation -o ${merged} ${objects}
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=lakescan_* ${merged}
  DEPENDS ${layer_targets} ${objects}
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(lakescan_static STATIC ${merged})
target_link_libraries(lakescan_static INTERFACE lakescan_dependencies lakescan_format_dependencies
                      ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
target_include_directories(lakescan_static INTERFACE include)
set_target_properties(lakescan_static PROPERTIES OUTPUT_NAME lakescan LINKER_LANGUAGE C)
