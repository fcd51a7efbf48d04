# Language levels, warnings and sanitizers, for every target.

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(TestBigEndian)
test_big_endian(big_endian)
if(big_endian OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
  message(FATAL_ERROR "lakescan needs a little-endian 64-bit target")
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE)
# Decoders view the same bytes as several types.
add_compile_options(-fno-strict-aliasing -Wall -Wextra -Wpedantic -Wshadow -Wvla
                    $<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes>)
if(LAKESCAN_WERROR)
  add_compile_options(-Werror)
endif()
if(LAKESCAN_SANITIZE)
  add_compile_options(-fsanitize=${LAKESCAN_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${LAKESCAN_SANITIZE})
endif()
# Only gcc says so itself. Without it buffers are recycled, which hides overruns from the sanitizer.
if(LAKESCAN_SANITIZE MATCHES "address" AND CMAKE_C_COMPILER_ID MATCHES "Clang")
  add_compile_definitions(__SANITIZE_ADDRESS__=1)
endif()
if(LAKESCAN_TESTS)
  add_compile_options(-UNDEBUG)
endif()
