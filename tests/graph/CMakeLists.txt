# Stream graphs, and the compilers and generated kernels under them, on every kind of device that the machine has.
octad_add_test_program(octad_graph_tests compilers_test.cpp devices_test.cpp graphs_test.cpp)
target_link_libraries(octad_graph_tests PRIVATE octad::hwy)
if(octad_CUDA)
  target_link_libraries(octad_graph_tests PRIVATE octad::cuda)
  target_compile_definitions(octad_graph_tests PRIVATE OCTAD_TESTS_HAVE_CUDA)
endif()
if(octad_OPENCL)
  target_link_libraries(octad_graph_tests PRIVATE octad::opencl)
  target_compile_definitions(octad_graph_tests PRIVATE OCTAD_TESTS_HAVE_OPENCL)
endif()

foreach(suite compilers devices graphs)
  octad_add_suite(octad_graph_tests graph/${suite})
endforeach()
if(OCTAD_BUILD_APPS)
  target_sources(octad_graph_tests PRIVATE programs_test.cpp)
  octad_add_suite(octad_graph_tests graph/programs)
endif()

# It exits with 0 whatever it finds.
find_program(OCTAD_OCLGRIND oclgrind)
if(octad_OPENCL AND OCTAD_OCLGRIND)
  add_test(NAME graph/oclgrind COMMAND "${OCTAD_OCLGRIND}" --data-races --uniform-writes --check-api
                                        $<TARGET_FILE:octad_graph_tests> "--test-case=*with no race")
  set_tests_properties(graph/oclgrind PROPERTIES FAIL_REGULAR_EXPRESSION "test cases: +0 |Kernel:|[Oo]clgrind -|OCLGRIND"
                                                  ENVIRONMENT "${test_environment}")
endif()
