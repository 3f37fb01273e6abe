find_package(benchmark REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

# Code that runs while a clock does is fully optimised.
add_library(octad_timed OBJECT)
octad_add_folders(octad_timed timing synthetic measure tasks)
# Its eighteen jobs take long to compile, and seldom change.
set_source_files_properties(synthetic/job_forms.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(octad_CUDA)
  octad_cuda_sources(octad_timed synthetic/kernels.cu)
endif()

# Options, input generation, tables, charts and reports.
add_library(octad_reports OBJECT)
octad_add_folders(octad_reports workload study output predict)

# What the tests call directly.
add_library(octad_microbench STATIC $<TARGET_OBJECTS:octad_timed> $<TARGET_OBJECTS:octad_reports>)

add_library(octad_subcommands STATIC)
octad_add_folders(octad_subcommands subcommands)
if(octad_OPENCL)
  file(GLOB tune CONFIGURE_DEPENDS tune/*.cpp)
  octad_add_group(octad_subcommands subcommands ${tune})
  octad_embed(octad_subcommands tune/stratix-v.json)
endif()

add_executable(octad-microbench)
octad_add_folders(octad-microbench suite)
octad_add_group(octad-microbench suite main.cpp)
octad_add_folders(octad-microbench graph)
# The serial baselines are compiled apart from the code that calls them.
set_source_files_properties(graph/baselines.cpp graph/programs.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(octad-microbench PRIVATE octad_subcommands octad_microbench benchmark::benchmark)
octad_configure_program(octad-microbench INSTALL)

foreach(target octad_timed octad_reports octad_microbench octad_subcommands octad-microbench)
  target_include_directories(${target} PUBLIC .)
  target_link_libraries(${target} PUBLIC octad_apps)
  octad_use_internals(${target} core backends stages)
  octad_configure(${target})
endforeach()
target_link_libraries(octad_subcommands PUBLIC octad_microbench)
octad_optimise_lightly(octad_reports octad_subcommands)

# The other programs each make one table of the documentation.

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
