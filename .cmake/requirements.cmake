# Refuses a toolchain that is too old by name, since it would otherwise fail with pages of errors.
set(oldest_GNU 12)
set(oldest_Clang 16)
if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS "${oldest_${CMAKE_CXX_COMPILER_ID}}")
  message(FATAL_ERROR "octad needs g++ ${oldest_GNU} or clang ${oldest_Clang} or later, but ${CMAKE_CXX_COMPILER} is "
                      "version ${CMAKE_CXX_COMPILER_VERSION}. Name another with -DCMAKE_CXX_COMPILER.")
endif()

include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__GLIBC__ features.h OCTAD_HAS_GLIBC)
if(NOT OCTAD_HAS_GLIBC)
  message(FATAL_ERROR "octad needs Linux with glibc.")
endif()

include("${CMAKE_CURRENT_LIST_DIR}/octad-dependencies.cmake")
if(OCTAD_hwy_INCLUDE_DIR)
  # Highway has moved its version number from one header to the other.
  file(STRINGS "${OCTAD_hwy_INCLUDE_DIR}/hwy/highway.h" in_highway REGEX "^#define HWY_MAJOR [1-9]")
  file(STRINGS "${OCTAD_hwy_INCLUDE_DIR}/hwy/base.h" in_base REGEX "^#define HWY_MAJOR [1-9]")
  if(NOT in_highway AND NOT in_base)
    message(FATAL_ERROR "octad needs Highway 1.0 or later, but the one in ${OCTAD_hwy_INCLUDE_DIR} is older.")
  endif()
endif()
if(octad_MISSING)
  message(FATAL_ERROR "octad needs ${octad_MISSING}. On Debian or Ubuntu, `./run deps` installs them.")
endif()
find_path(OCTAD_BOOST_INCLUDE_DIR boost/lockfree/queue.hpp REQUIRED)
