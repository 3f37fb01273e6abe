octad_add_layer(backends EXPORT_NAME backends USES core)
octad_add_folders(octad_backends src/os src/cpu src/jit src/device src/runtime)
target_link_libraries(octad_backends PRIVATE octad::hwloc octad::hwy ${CMAKE_DL_LIBS})
set(nvrtc_libraries "")
if(octad_CUDA STREQUAL "nvcc")
  set(nvrtc_name libnvrtc.so.${CUDAToolkit_VERSION_MAJOR})
  set(nvrtc_libraries "${nvrtc_name}:${CUDAToolkit_LIBRARY_DIR}/${nvrtc_name}")
endif()
target_compile_definitions(octad_backends PRIVATE OCTAD_NVRTC_LIBRARIES="${nvrtc_libraries}")

if(octad_CUDA)
  add_library(octad_cuda STATIC src/cuda/device.cpp src/cuda/module.cpp src/cuda/queue.cpp)
  add_library(octad::cuda ALIAS octad_cuda)
  octad_cuda_sources(octad_cuda src/cuda/cub_calls.cu)
  set_target_properties(octad_cuda PROPERTIES EXPORT_NAME cuda POSITION_INDEPENDENT_CODE ON)
  octad_configure(octad_cuda)
  octad_use_internals(octad_cuda backends core)
  # It includes no stage, but its users need them.
  target_link_libraries(octad_cuda PUBLIC octad_backends INTERFACE octad_stages)
  if(octad_CUDA STREQUAL "simulated")
    target_link_libraries(octad_cuda PUBLIC octad_simulator)
  else()
    target_sources(octad_cuda PRIVATE src/cuda/compiler.cpp)
    target_link_libraries(octad_cuda PUBLIC CUDA::cudart_static)
    set(for_users
        --expt-relaxed-constexpr
        -Xcompiler=-include,octad/detail/device/builtins.cuh
        -Werror=cross-execution-space-call # By default nvcc only warns of a missing OCTAD_FN, and drops the call.
        # Rounds as the CPU does, unless the user's target asks for fused multiply-adds.
        $<$<NOT:$<BOOL:$<TARGET_PROPERTY:OCTAD_CUDA_FMAD>>>:--fmad=false>)
    target_compile_options(octad_cuda INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:${for_users}>")
    if(OCTAD_INSTALL)
      install(TARGETS octad_cuda EXPORT octad-cuda)
    endif()
  endif()
endif()

if(octad_MPI)
  add_library(octad_mpi_network STATIC src/mpi/mpi_network.cpp)
  octad_use_internals(octad_mpi_network backends)
  target_link_libraries(octad_mpi_network PUBLIC octad_backends MPI::MPI_CXX)
  octad_configure_mpi(octad_mpi_network mpi_network)
endif()

if(octad_OPENCL)
  add_library(octad_opencl_devices STATIC src/opencl/api.cpp src/opencl/limits.cpp src/opencl/opencl_device.cpp
                                          src/opencl/primitives.cpp src/opencl/program.cpp src/opencl/queue.cpp)
  octad_embed(octad_opencl_devices src/opencl/primitives.cl)
  octad_use_internals(octad_opencl_devices backends core)
  target_link_libraries(octad_opencl_devices PUBLIC octad_backends PRIVATE ${CMAKE_DL_LIBS})
  octad_configure_opencl(octad_opencl_devices opencl_devices)
endif()
