# Every dependency comes from the system's packages.

function(report_missing name)
  message(FATAL_ERROR "${name} is missing. Run `make deps` to install what the build needs.")
endfunction()

find_package(Threads REQUIRED)
find_package(PkgConfig)
if(NOT PKG_CONFIG_FOUND)
  report_missing(pkg-config)
endif()

set(modules libzstd liblz4 libdeflate libbrotlidec liblzma libxxhash simdjson libutf8proc)
pkg_check_modules(dependencies IMPORTED_TARGET ${modules})
if(NOT dependencies_FOUND)
  list(JOIN modules ", " names)
  report_missing("One of ${names}")
endif()

# Debian's bzip2 has no pkg-config file.
find_package(BZip2)
if(NOT BZIP2_FOUND)
  report_missing(libbz2)
endif()

add_library(lakescan_dependencies INTERFACE)
target_link_libraries(lakescan_dependencies INTERFACE PkgConfig::dependencies BZip2::BZip2
                      Threads::Threads m ${CMAKE_DL_LIBS})

# A library that `source` loads on first use. Only its header is needed to build. Further arguments
# are subfolders that may hold that.
add_library(lakescan_late_headers INTERFACE)
function(load_late library header source)
  set(LAKESCAN_${library}_LIBRARY "" CACHE STRING "What to load before the library's usual names")
  find_path(${library}_HEADERS ${header} PATH_SUFFIXES ${ARGN})
  if(NOT ${library}_HEADERS)
    report_missing("The header ${header}")
  endif()
  target_include_directories(lakescan_late_headers SYSTEM INTERFACE ${${library}_HEADERS})
  set_source_files_properties(${source} PROPERTIES COMPILE_DEFINITIONS
                              LS_${library}_LIBRARY="${LAKESCAN_${library}_LIBRARY}")
endfunction()

# What only the table formats need. Debian's CRoaring has no pkg-config file.
add_library(lakescan_format_dependencies INTERFACE)
if(table_formats)
  find_library(ROARING_LIBRARY roaring)
  find_path(ROARING_INCLUDE_DIR roaring/roaring.h)
  if(NOT ROARING_LIBRARY OR NOT ROARING_INCLUDE_DIR)
    report_missing(CRoaring)
  endif()
  target_link_libraries(lakescan_format_dependencies INTERFACE ${ROARING_LIBRARY})
  target_include_directories(lakescan_format_dependencies SYSTEM INTERFACE ${ROARING_INCLUDE_DIR})
endif()
