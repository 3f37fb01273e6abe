find_package(benchmark REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

# All but the commands, so that tests can reach it.
add_library(
  octad_microbench STATIC
  bench.cpp
  calibration.cpp
  data_set.cpp
  output/canvas.cpp
  output/charts.cpp
  output/formats.cpp
  output/page.cpp
  output/table.cpp
  paper.cpp
  predict/replay.cpp
  predict/unit_graph.cpp
  study.cpp
  verdicts.cpp
  workload.cpp)
target_include_directories(octad_microbench PUBLIC .)
target_link_libraries(octad_microbench PUBLIC octad_apps)
octad_use_internals(octad_microbench core backends stages)
octad_configure(octad_microbench)
if(octad_CUDA)
  octad_cuda_sources(octad_microbench kernels.cu)
endif()

add_executable(octad-microbench main.cpp predict/predict.cpp graph/baselines.cpp graph/command.cpp graph/programs.cpp
                                study_commands.cpp suite/cancellation.cpp suite/parts.cpp suite/suite.cpp suite/unlucky.cpp)
set_source_files_properties(graph/baselines.cpp graph/programs.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(octad-microbench PRIVATE octad_microbench benchmark::benchmark)
octad_use_internals(octad-microbench core backends stages)
octad_configure_program(octad-microbench INSTALL)
if(octad_OPENCL)
  target_sources(octad-microbench PRIVATE tune/kernel_load.cpp tune/profile_file.cpp tune/tune.cpp)
  octad_embed(octad-microbench tune/stratix-v.json)
endif()

if(octad_CUDA AND OCTAD_BUILD_TESTS)
  add_executable(octad-gpu-peers)
  octad_cuda_sources(octad-gpu-peers gpu_peers.cu)
  target_link_libraries(octad-gpu-peers PRIVATE octad::cuda)
  octad_use_internals(octad-gpu-peers backends core)
  octad_configure_program(octad-gpu-peers)
endif()

if(OCTAD_BUILD_TESTS)
  find_package(absl REQUIRED)
  add_executable(octad-app-bench apps/main.cpp apps/serial.cpp)
  target_link_libraries(octad-app-bench PRIVATE octad_apps absl::flat_hash_map)
  target_include_directories(octad-app-bench PRIVATE .)
  set_source_files_properties(apps/serial.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  octad_configure_program(octad-app-bench)
endif()

option(OCTAD_BUILD_PEERS "Provide the targets that `./run bench` times" OFF)
if(OCTAD_BUILD_PEERS)
  add_subdirectory(peers EXCLUDE_FROM_ALL)
endif()

if(octad_MPI)
  add_executable(octad-sum-on-ranks cluster/sum.cpp)
  target_link_libraries(octad-sum-on-ranks PRIVATE octad::mpi fmt::fmt)
  octad_configure_program(octad-sum-on-ranks)
endif()
