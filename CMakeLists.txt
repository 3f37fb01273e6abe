cmake_minimum_required(VERSION 3.22)
project(
  octad
  VERSION 0.1.0
  DESCRIPTION "Map/reduce on pinned workers, after MapReduce for the Cell processor"
  LANGUAGES CXX)

option(OCTAD_BUILD_APPS "Build octad, octad-microbench and the examples" ${PROJECT_IS_TOP_LEVEL})
option(OCTAD_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
include(CMakeDependentOption)
cmake_dependent_option(OCTAD_SCRIPT "Build the commands script and serve" ON "NOT OCTAD_BUILD_TESTS" ON)
option(OCTAD_INSTALL "Provide install and package targets" ${PROJECT_IS_TOP_LEVEL})
option(OCTAD_UNITY_BUILD "Compile sources in batches: most of the time goes on standard headers" ON)
if(PROJECT_IS_TOP_LEVEL)
  set(OCTAD_CUDA AUTO CACHE STRING "The CUDA back end: ON, OFF, AUTO (if the toolkit is found) or SIMULATED (for tests)")
  set(OCTAD_OPENCL AUTO CACHE STRING "The OpenCL back end: ON, OFF or AUTO (if its headers are found)")
  set(OCTAD_MPI AUTO CACHE STRING "The MPI back end: ON, OFF or AUTO (if MPI is found)")
endif()
option(OCTAD_CCACHE "Compile through ccache, if it is installed" ${PROJECT_IS_TOP_LEVEL})
option(OCTAD_WARNINGS_AS_ERRORS "Fail on compiler warnings" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)

include(GNUInstallDirs)
include(.cmake/requirements.cmake)
include(.cmake/targets.cmake)

include(.cmake/cuda.cmake)
include(.cmake/mpi.cmake)
include(.cmake/opencl.cmake)

add_subdirectory(core)
add_subdirectory(backends)
add_subdirectory(stages)
if(OCTAD_BUILD_APPS)
  add_subdirectory(apps)
  add_subdirectory(apps/examples)
  add_subdirectory(microbench)
endif()
if(OCTAD_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(OCTAD_INSTALL)
  include(.cmake/package.cmake)
endif()
