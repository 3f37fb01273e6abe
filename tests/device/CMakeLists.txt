# The kit takes this program to a machine that has a GPU.
octad_add_test_program(octad_device_tests main.cpp setups.cpp)
octad_cuda_sources(octad_device_tests jobs_test.cu)
octad_needs_gpu(octad_device_tests)
target_compile_definitions(octad_device_tests PRIVATE OCTAD_TESTED_BACKEND=cuda)
target_link_libraries(octad_device_tests PRIVATE octad::cuda)
if(octad_RUNS_CUDA)
  octad_add_suite(octad_device_tests device/jobs)
endif()
if(OCTAD_BUILD_APPS)
  target_sources(octad_device_tests PRIVATE commands_test.cpp)
  if(octad_RUNS_CUDA)
    octad_add_suite(octad_device_tests device/commands)
  endif()
endif()

if(octad_CUDA STREQUAL "simulated")
  target_sources(octad_device_tests PRIVATE streams_test.cpp)
  octad_cuda_sources(octad_device_tests costs_test.cu simulator_test.cu)
  target_compile_definitions(octad_device_tests PRIVATE OCTAD_SIMULATED)
  octad_add_suite(octad_device_tests device/costs)
  octad_add_suite(octad_device_tests device/simulator)
  octad_add_suite(octad_device_tests device/streams)
else()
  set(includes "-I$<JOIN:$<TARGET_PROPERTY:octad_device_tests,INCLUDE_DIRECTORIES>,;-I>")
  add_test(NAME compile/kernels COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check-calls" "${CMAKE_CUDA_COMPILER}" "${includes}"
           COMMAND_EXPAND_LISTS)
  add_test(NAME compile/native COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check-native" "${CMAKE_CUDA_COMPILER}" "${includes}"
           COMMAND_EXPAND_LISTS)
  foreach(plant 0 1 2 3)
    add_test(NAME compile/layout${plant}
             COMMAND "${CMAKE_CUDA_COMPILER}" "${includes}" -std=c++20 --expt-relaxed-constexpr -cubin -o /dev/null
                     $<$<EQUAL:${plant},0>:-Werror=all-warnings>
                     -Xcompiler=-include,octad/detail/device/builtins.cuh -DPLANT=${plant}
                     "${CMAKE_CURRENT_SOURCE_DIR}/layouts.cu"
             COMMAND_EXPAND_LISTS)
    if(NOT plant EQUAL 0)
      set_tests_properties(compile/layout${plant} PROPERTIES PASS_REGULAR_EXPRESSION "layout_differs_on_the_device")
    endif()
  endforeach()
endif()
