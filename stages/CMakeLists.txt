octad_add_layer(
  stages
  EXPORT_NAME octad
  USES backends core
  SOURCES
    cluster/cluster.cpp
    cluster/courier.cpp
    cluster/exchange.cpp
    cluster/file_cutter.cpp
    cluster/gather.cpp
    cluster/letter.cpp
    cluster/owners.cpp
    cluster/post.cpp
    cluster/shares.cpp
    cluster/team.cpp
    cluster/totals.cpp
    collector.cpp
    device/pool.cpp
    device/squad.cpp
    device/stream.cpp
    device/trial.cpp
    exact_sum.cpp
    grouping/block.cpp
    grouping/classifier.cpp
    grouping/open_block.cpp
    grouping/router.cpp
    grouping/wave.cpp
    halving_sort.cpp
    handle.cpp
    hash_reduce_stage.cpp
    input/byte_stream.cpp
    input/memory_feed.cpp
    input/newlines.cpp
    input/stitcher.cpp
    input/stream_feed.cpp
    inputs.cpp
    job_context.cpp
    loops.cpp
    map_output.cpp
    map_stage.cpp
    merge_sort_stage.cpp
    partition_stage.cpp
    plan.cpp
    quick_sort_stage.cpp
    reduce_stage.cpp
    result.cpp
    rows/block_distributor.cpp
    rows/chain.cpp
    rows/hash_table.cpp
    rows/integer_sort.cpp
    rows/integer_split.cpp
    rows/row_sorter.cpp
    rows/shortcut_array.cpp
    rows/splitters.cpp
    rows/transfer.cpp
    run.cpp
    shuffle.cpp
    sort.cpp
    spill/pile_inlet.cpp
    spill/piles.cpp
    spill/result_file.cpp
    spill/spill_stage.cpp
    spill/temp_file.cpp
    tasks.cpp)
octad_vector_sources(src/input/newlines.cpp src/rows/integer_split.cpp)

set(stream_sources carry cpu_executor device_executor filter_text kernel lanes layout leg mapping network relay run schedule shape)
list(TRANSFORM stream_sources REPLACE "(.+)" "src/stream/\\1.cpp")
target_sources(octad_stages PRIVATE src/device/portable_text.cpp ${stream_sources})
octad_vector_sources(src/stream/lanes.cpp)
octad_embed(octad_stages src/stream/kernel.cl)
target_link_libraries(octad_stages PRIVATE octad::hwy_contrib octad::hwy)

if(octad_MPI)
  add_library(octad_mpi STATIC src/cluster/mpi.cpp)
  add_library(octad::mpi ALIAS octad_mpi)
  octad_use_internals(octad_mpi backends)
  target_link_libraries(octad_mpi PUBLIC octad_stages octad_mpi_network)
  octad_configure_mpi(octad_mpi mpi)
endif()

if(octad_OPENCL)
  set(sources cost_model.cpp job_text.cpp kernels.cpp profile.cpp source.cpp)
  set(texts all.cl probes.cl words.cl)
  list(TRANSFORM sources PREPEND src/device/opencl/)
  list(TRANSFORM texts PREPEND src/device/opencl/kernels/)
  add_library(octad_opencl STATIC ${sources})
  add_library(octad::opencl ALIAS octad_opencl)
  octad_embed(octad_opencl ${texts})
  octad_use_internals(octad_opencl stages backends core)
  target_link_libraries(octad_opencl PUBLIC octad_stages octad_opencl_devices)
  octad_configure_opencl(octad_opencl opencl)
endif()
