# Every rank runs the same cases.
octad_add_test_program(octad_cluster_tests main.cpp setups.cpp failures_test.cpp inputs_test.cpp jobs_test.cpp)
target_link_libraries(octad_cluster_tests PRIVATE octad::mpi)

if(OCTAD_BUILD_APPS)
  target_sources(octad_tests PRIVATE commands_test.cpp)
  set_source_files_properties(commands_test.cpp TARGET_DIRECTORY octad_tests PROPERTIES UNITY_GROUP apps)
  target_compile_definitions(octad_tests PRIVATE OCTAD_MPIEXEC="${MPIEXEC_EXECUTABLE}")
endif()

# Open MPI is kept to this machine, whoever runs it and on however few cores. It leaks, and TSan cannot see into it.
list(APPEND test_environment
     OMPI_ALLOW_RUN_AS_ROOT=1
     OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
     OMPI_MCA_rmaps_base_oversubscribe=1
     PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
     PRTE_MCA_hwloc_default_binding_policy=none
     OMPI_MCA_hwloc_base_binding_policy=none
     OMPI_MCA_pml=ob1
     OMPI_MCA_btl=self,vader
     OMPI_MCA_oob_tcp_if_include=lo
     ASAN_OPTIONS=detect_leaks=0)
list(TRANSFORM test_environment REPLACE "^(TSAN_OPTIONS=.*)" "\\1:ignore_noninstrumented_modules=1:detect_deadlocks=0")

function(octad_add_ranks name ranks)
  add_test(NAME cluster/${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                                        $<TARGET_FILE:octad_cluster_tests> ${ARGN})
  set_tests_properties(cluster/${name} PROPERTIES TIMEOUT 600 FAIL_REGULAR_EXPRESSION "test cases: +0 " ENVIRONMENT
                                                  "${test_environment}")
endfunction()
octad_add_ranks(2-ranks 2)
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
  return() # Each of the others would take minutes.
endif()

octad_add_ranks(1-ranks 1)
octad_add_ranks(5-ranks 5)
octad_add_ranks(long-message 2 --no-skip "--test-case=a message of over*")
if(OCTAD_BUILD_APPS)
  octad_add_suite(octad_tests cluster/commands)
endif()
