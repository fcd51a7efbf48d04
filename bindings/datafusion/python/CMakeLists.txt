# Lays out the wheel around the library that Cargo has built; see build-wheel.

cmake_minimum_required(VERSION 3.18)
project(lakescan_datafusion LANGUAGES NONE)

configure_file(__init__.py.in __init__.py @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/__init__.py DESTINATION lakescan_datafusion)
install(PROGRAMS ${PROVIDER} DESTINATION lakescan_datafusion RENAME libprovider.so)
