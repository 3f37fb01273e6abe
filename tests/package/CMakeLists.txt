# A user's project. It gets octad from OCTAD_GIT_URL if that is set, and otherwise finds an installed one.
cmake_minimum_required(VERSION 3.22)
project(consumer CXX)

if(OCTAD_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(octad GIT_REPOSITORY ${OCTAD_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(octad)
  if(TARGET octad OR TARGET octad_tests)
    message(FATAL_ERROR "as a subproject, octad should build only the library")
  endif()
else()
  find_package(octad REQUIRED)
endif()

add_executable(requests requests.cpp)
target_link_libraries(requests PRIVATE octad::octad)

if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
  find_package(octad REQUIRED COMPONENTS cuda)
  add_executable(nearest nearest.cu)
  target_link_libraries(nearest PRIVATE octad::cuda)
endif()
