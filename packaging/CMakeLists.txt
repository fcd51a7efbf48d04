# What `cmake --install` and CPack deliver.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS lakescan lakescan_static lakescan_cli)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/lakescan TYPE INCLUDE)
install(FILES ${PROJECT_BINARY_DIR}/liblakescan_kernel.so TYPE LIB OPTIONAL)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ TYPE DOC)
install(FILES ${PROJECT_SOURCE_DIR}/CHANGELOG.md TYPE DOC)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC RENAME copyright)

# Both descriptions find the rest from their own place, so an installed tree can be moved.
file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(private_libraries ${dependencies_LIBRARIES} bz2 stdc++ m ${CMAKE_DL_LIBS})
if(table_formats)
  list(PREPEND private_libraries roaring)
endif()
list(JOIN private_libraries " -l" private_libraries)
configure_file(lakescan.pc.in lakescan.pc @ONLY)
configure_file(lakescan-config.cmake.in lakescan-config.cmake @ONLY)
write_basic_package_version_file(lakescan-config-version.cmake COMPATIBILITY SameMajorVersion)
set(here ${CMAKE_CURRENT_BINARY_DIR})
install(FILES ${here}/lakescan.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES ${here}/lakescan-config.cmake ${here}/lakescan-config-version.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/lakescan)

# The manual page and the completions are printed from the command's grammar.
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  add_executable(describe_cli describe_cli.c completions.c manual.c ../cli/grammar.c)
  target_include_directories(describe_cli PRIVATE ../cli ../include ../src)
  set(kinds man bash zsh fish)
  set(names lakescan.1 lakescan _lakescan lakescan.fish)
  set(data ${CMAKE_INSTALL_DATADIR})
  set(folders ${CMAKE_INSTALL_MANDIR}/man1 ${data}/bash-completion/completions
              ${data}/zsh/site-functions ${data}/fish/vendor_completions.d)
  foreach(kind name folder IN ZIP_LISTS kinds names folders)
    add_custom_command(OUTPUT lakescan.${kind} COMMAND describe_cli ${kind} lakescan.${kind}
                       DEPENDS describe_cli VERBATIM)
    list(APPEND descriptions lakescan.${kind})
    install(FILES ${here}/lakescan.${kind} DESTINATION ${folder} RENAME ${name})
  endforeach()
  add_custom_target(cli_descriptions ALL DEPENDS ${descriptions})
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The lakescan maintainers" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Reads Delta Lake, Iceberg and Hudi tables into Arrow")
set(CPACK_PACKAGE_DESCRIPTION "The command, the C library and its header.")
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/DebianLayout.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS tzdata)
# Loaded at run time, when a remote table or a catalog first needs them.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "ca-certificates, libcurl4, libexpat1, libpq5, libsqlite3-0, libssl3, libyaml-0-2")
include(CPack)
