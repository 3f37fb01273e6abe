find_package(doctest REQUIRED)
find_package(nlohmann_json REQUIRED)

# What every test program links: doctest, a main, and the setups that jobs are run in.
add_library(octad_test_support STATIC support/doctest.cpp support/main.cpp support/setups.cpp)
target_include_directories(octad_test_support PUBLIC .)
target_compile_definitions(octad_test_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS
                                                     OCTAD_PROGRAMS="${PROJECT_BINARY_DIR}/bin")
target_link_libraries(octad_test_support PUBLIC octad::octad doctest::doctest nlohmann_json::nlohmann_json)
target_compile_options(octad_test_support PRIVATE -O0)
octad_use_internals(octad_test_support core backends)
octad_configure(octad_test_support)
set_target_properties(octad_test_support PROPERTIES UNITY_BUILD OFF)

# A test program, of these sources and any that octad_add_folders gives it.
function(octad_add_test_program target)
  add_executable(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE octad_test_support)
  octad_use_internals(${target} core backends stages)
  octad_configure(${target})
  octad_optimise_lightly(${target})
endfunction()

# PoCL would otherwise compile each kernel again for every size of work-group.
set(test_environment "TSAN_OPTIONS=suppressions=${PROJECT_SOURCE_DIR}/tests/tsan.supp"
                     "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache" POCL_WORK_GROUP_SPECIALIZATION=0)

# Has ctest run the cases of the file SUITE_test.cpp.
function(octad_add_suite program suite)
  add_test(NAME ${suite} COMMAND ${program} --source-file=*/${suite}_test.*)
  set_tests_properties(${suite} PROPERTIES TIMEOUT 600 FAIL_REGULAR_EXPRESSION "test cases: +0 " SKIP_RETURN_CODE 77
                                           ENVIRONMENT "${test_environment}")
endfunction()

# Adds the files *_test.cpp of some folders to a program as one unity group, and makes a suite of each.
function(octad_add_suites program)
  list(TRANSFORM ARGN APPEND /*_test.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  octad_add_group(${program} ${ARGV1} ${sources})
  foreach(source ${sources})
    string(REGEX REPLACE ".*/([^/]+/[^/]+)_test.cpp" "\\1" suite "${source}")
    octad_add_suite(${program} ${suite})
  endforeach()
endfunction()

octad_add_test_program(octad_tests)
octad_add_suites(octad_tests stages)
octad_add_suites(octad_tests core backends docs)
target_link_libraries(octad_tests PRIVATE octad::hwy)
include(docs/snippets.cmake)
if(OCTAD_BUILD_APPS)
  find_package(JPEG REQUIRED)
  find_package(PNG REQUIRED)
  octad_add_suites(octad_tests apps microbench)
  target_link_libraries(octad_tests PRIVATE octad_microbench JPEG::JPEG PNG::PNG)
  # It is loaded into programs, before any sanitizer of theirs has started.
  add_library(octad_output_faults MODULE apps/output_faults.cpp)
  target_compile_options(octad_output_faults PRIVATE -fno-sanitize=all -U_FORTIFY_SOURCE)
  target_link_options(octad_output_faults PRIVATE -fno-sanitize=all)
  octad_configure(octad_output_faults)
  add_dependencies(octad_tests octad_output_faults)
  target_compile_definitions(octad_tests PRIVATE OCTAD_OUTPUT_FAULTS="$<TARGET_FILE:octad_output_faults>"
                                                 OCTAD_KIT_SOURCE="${PROJECT_SOURCE_DIR}/microbench/kit")
  if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
    set_property(TARGET octad_output_faults octad_tests APPEND PROPERTY COMPILE_DEFINITIONS OCTAD_SANITIZED)
  endif()
endif()

add_subdirectory(faults)
add_subdirectory(graph)
if(OCTAD_BUILD_APPS)
  add_subdirectory(script)
endif()
if(octad_CUDA)
  add_subdirectory(device)
endif()
if(octad_MPI)
  add_subdirectory(cluster)
endif()
if(octad_OPENCL)
  add_subdirectory(opencl)
endif()
if(OCTAD_BUILD_APPS AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_subdirectory(fuzz EXCLUDE_FROM_ALL)
endif()

# What is only compiled: each public header alone, and jobs that must fail with one clear error.
set(syntax_check ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -idirafter ${OCTAD_BOOST_INCLUDE_DIR})
foreach(layer core backends stages)
  list(APPEND syntax_check -I${PROJECT_SOURCE_DIR}/${layer}/include)
endforeach()

file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/*/include/octad/*.hpp)
list(FILTER headers EXCLUDE REGEX "/mpi.hpp$") # It needs MPI's flags, and its source includes it first.
add_test(NAME compile/headers COMMAND ${syntax_check} -w -x c++ ${headers})

function(octad_expect_error job advice)
  add_test(NAME compile/${job} COMMAND ${syntax_check} -DMISUSE=${job} ${CMAKE_CURRENT_SOURCE_DIR}/stages/misuse.cpp)
  set_tests_properties(compile/${job} PROPERTIES PASS_REGULAR_EXPRESSION "octad: ${advice}"
                                                 FAIL_REGULAR_EXPRESSION "error: .*error: ")
endfunction()
octad_expect_error(OwningKey "a Key must be")
octad_expect_error(OwningValue "a Value must be")
octad_expect_error(MutableCombine "declare it as `Value combine")
octad_expect_error(WrongItem "declare `void map")

# Code that must get a warning, though the headers are a system's, as those of an installed package are.
list(TRANSFORM syntax_check REPLACE "^-I" "-isystem")
set(trap_warnings "dropping a Handle" "the span that reduce is given" "the result has the identity's type"
                  "this job's `narrow` is ignored")
foreach(trap 0 1 2 3 4)
  add_test(NAME compile/trap${trap} COMMAND ${syntax_check} -DTRAP=${trap} ${CMAKE_CURRENT_SOURCE_DIR}/stages/traps.cpp)
  if(trap EQUAL 0)
    set_tests_properties(compile/trap0 PROPERTIES FAIL_REGULAR_EXPRESSION "warning: ")
  else()
    list(POP_FRONT trap_warnings warning)
    set_tests_properties(compile/trap${trap} PROPERTIES PASS_REGULAR_EXPRESSION "warning: .*octad: ${warning}"
                                                        FAIL_REGULAR_EXPRESSION "error: ")
  endif()
endforeach()

# Models of the scheduler's protocols, for the Spin model checker.
foreach(model steal wake)
  add_test(NAME model/${model} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/model/check
                                       ${CMAKE_CURRENT_SOURCE_DIR}/model/${model}.pml)
  set_tests_properties(model/${model} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
