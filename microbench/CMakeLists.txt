find_package(benchmark REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

# Each call of octad_add_folders is one unity group. A group marked "Timed" holds code that runs while a clock does, and
# must be fully optimised. A group marked "Not timed" holds options, input generation, tables, charts and reports.

# The library holds what the tests call directly.
add_library(octad_microbench STATIC)
octad_add_folders(octad_microbench timing synthetic measure) # Timed.
octad_add_folders(octad_microbench workload study output predict) # Not timed.
target_include_directories(octad_microbench PUBLIC .)
target_link_libraries(octad_microbench PUBLIC octad_apps)
octad_use_internals(octad_microbench core backends stages)
octad_configure(octad_microbench)
if(octad_CUDA)
  octad_cuda_sources(octad_microbench synthetic/kernels.cu) # Timed.
endif()

add_executable(octad-microbench main.cpp) # Not timed.
octad_add_folders(octad-microbench suite) # Timed.
octad_add_folders(octad-microbench graph) # Timed.
octad_add_folders(octad-microbench subcommands) # Not timed.
# The serial baselines are compiled apart from the code that calls them.
set_source_files_properties(graph/baselines.cpp graph/programs.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(octad-microbench PRIVATE octad_microbench benchmark::benchmark)
octad_use_internals(octad-microbench core backends stages)
octad_configure_program(octad-microbench INSTALL)
if(octad_OPENCL)
  octad_add_folders(octad-microbench tune) # Not timed.
  octad_embed(octad-microbench tune/stratix-v.json)
endif()

# Each of the programs below is timed as a whole.

if(octad_CUDA AND OCTAD_BUILD_TESTS)
  add_executable(octad-gpu-peers)
  octad_cuda_sources(octad-gpu-peers gpu/peers.cu)
  target_include_directories(octad-gpu-peers PRIVATE .)
  target_link_libraries(octad-gpu-peers PRIVATE octad::cuda)
  octad_use_internals(octad-gpu-peers backends core)
  octad_configure_program(octad-gpu-peers)
  octad_needs_gpu(octad-gpu-peers)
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
