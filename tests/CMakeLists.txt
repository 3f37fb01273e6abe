find_package(doctest REQUIRED)
find_package(nlohmann_json REQUIRED)

set(suites
    backends/jit
    backends/topology
    core/grain
    core/memory
    core/priority_queue
    core/scheduler
    stages/asio
    stages/combine
    stages/exact_sum
    stages/failures
    stages/inputs
    stages/keys
    stages/loops
    stages/merge_schedule
    stages/open_block
    stages/pieces
    stages/reduce
    stages/lookup_cache
    stages/sort
    stages/spill
    stages/trace)
if(OCTAD_BUILD_APPS)
  list(APPEND suites apps/commands apps/groupby apps/image apps/input apps/number apps/numeric apps/output
       apps/portable apps/prefixes apps/row apps/text_apps apps/words microbench/data_set microbench/program
       microbench/replay)
endif()

list(TRANSFORM suites APPEND _test.cpp OUTPUT_VARIABLE sources)
add_executable(octad_tests main.cpp support/setups.cpp ${sources})
target_include_directories(octad_tests PRIVATE .)
target_compile_definitions(octad_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS OCTAD_PROGRAMS="${PROJECT_BINARY_DIR}/bin")
target_link_libraries(octad_tests PRIVATE octad::octad octad::hwy doctest::doctest nlohmann_json::nlohmann_json
                                          $<TARGET_NAME_IF_EXISTS:octad_microbench>)
if(OCTAD_BUILD_APPS)
  find_package(JPEG REQUIRED)
  find_package(PNG REQUIRED)
  target_link_libraries(octad_tests PRIVATE JPEG::JPEG PNG::PNG)
  # It is loaded into programs, before any sanitizer of theirs has started.
  add_library(octad_output_faults MODULE apps/output_faults.cpp)
  target_compile_options(octad_output_faults PRIVATE -fno-sanitize=all -U_FORTIFY_SOURCE)
  target_link_options(octad_output_faults PRIVATE -fno-sanitize=all)
  octad_configure(octad_output_faults)
  add_dependencies(octad_tests octad_output_faults)
  target_compile_definitions(octad_tests PRIVATE OCTAD_OUTPUT_FAULTS="$<TARGET_FILE:octad_output_faults>")
  if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
    set_property(TARGET octad_output_faults octad_tests APPEND PROPERTY COMPILE_DEFINITIONS OCTAD_SANITIZED)
  endif()
endif()
octad_use_internals(octad_tests core backends stages)
octad_configure(octad_tests)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)

set(test_environment "TSAN_OPTIONS=suppressions=${PROJECT_SOURCE_DIR}/tests/tsan.supp"
                     "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache")
function(octad_add_suite program suite)
  add_test(NAME ${suite} COMMAND ${program} --source-file=*/${suite}_test.*)
  set_tests_properties(${suite} PROPERTIES TIMEOUT 600 FAIL_REGULAR_EXPRESSION "test cases: +0 " SKIP_RETURN_CODE 77
                                           ENVIRONMENT "${test_environment}")
endfunction()
foreach(suite ${suites})
  octad_add_suite(octad_tests ${suite})
endforeach()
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
