if(NOT OCTAD_BUILD_APPS)
  return()
endif()

add_executable(octad_script_tests ../main.cpp commands_test.cpp language_test.cpp loops_test.cpp random_loop.cpp
                                  serve_test.cpp)
set_source_files_properties(../main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(octad_script_tests PRIVATE ..)
target_compile_definitions(
  octad_script_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS OCTAD_PROGRAMS="${PROJECT_BINARY_DIR}/bin"
                             OCTAD_ANSWERS="${CMAKE_CURRENT_SOURCE_DIR}/answers.txt")
# Their time goes on the compilers that they run.
target_compile_options(octad_script_tests PRIVATE -O0)
target_link_libraries(octad_script_tests PRIVATE octad_script doctest::doctest)
octad_use_internals(octad_script_tests backends core)
octad_configure(octad_script_tests)
if(octad_CUDA)
  target_link_libraries(octad_script_tests PRIVATE octad::cuda)
  target_compile_definitions(octad_script_tests PRIVATE OCTAD_HAS_CUDA)
endif()
if(octad_OPENCL)
  target_link_libraries(octad_script_tests PRIVATE octad::opencl)
  target_compile_definitions(octad_script_tests PRIVATE OCTAD_HAS_OPENCL)
endif()
if(octad_CUDA STREQUAL "simulated")
  # It has the real one's name, so dlopen takes it for that.
  add_library(octad_simulated_cublas SHARED cublas.cpp)
  set_target_properties(octad_simulated_cublas PROPERTIES OUTPUT_NAME cublas SOVERSION 13)
  octad_configure(octad_simulated_cublas)
  target_link_libraries(octad_script_tests PRIVATE octad_simulated_cublas)
  target_compile_definitions(octad_script_tests PRIVATE OCTAD_SIMULATED)
endif()

foreach(suite commands language loops serve)
  octad_add_suite(octad_script_tests script/${suite})
endforeach()
