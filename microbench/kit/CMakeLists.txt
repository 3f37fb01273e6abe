# The programs that `pack` puts in the kit. The target kit-programs builds them, and kit-programs.txt lists them.
add_executable(octad-scaling)
octad_add_folders(octad-scaling .)
target_link_libraries(octad-scaling PRIVATE octad_microbench)
octad_use_internals(octad-scaling core backends)
octad_configure_program(octad-scaling)

add_custom_target(kit-programs)
set(paths "")
set(programs octad octad-gpu-peers octad-microbench octad-own-side octad-peer-side octad-scaling octad_device_tests
             octad_graph_tests octad_opencl_tests octad_script_tests)
if(octad_CUDA STREQUAL "simulated")
  list(APPEND programs example-chain example-nearest) # Only the simulator's tests run them.
endif()
foreach(program IN LISTS programs)
  if(TARGET ${program})
    add_dependencies(kit-programs ${program})
    string(APPEND paths "$<TARGET_FILE:${program}>\n")
  endif()
endforeach()
file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/kit-programs.txt" CONTENT "${paths}")
