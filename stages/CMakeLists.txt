octad_add_layer(
  stages
  EXPORT_NAME octad
  USES backends core
  SOURCES
    collector.cpp
    device/pool.cpp
    device/squad.cpp
    device/stream.cpp
    device/trial.cpp
    exact_sum.cpp
    grouping/classifier.cpp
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
    rows/splitters.cpp
    rows/transfer.cpp
    run.cpp
    sort.cpp
    tasks.cpp)
octad_vector_sources(src/input/newlines.cpp src/rows/integer_split.cpp)
target_link_libraries(octad_stages PRIVATE octad::hwy_contrib octad::hwy)
