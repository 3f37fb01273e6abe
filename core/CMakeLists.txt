octad_add_layer(
  core
  EXPORT_NAME core
  SOURCES
    budget.cpp
    buffer_pool.cpp
    call.cpp
    home_process.cpp
    job.cpp
    priority_queue.cpp
    recorder.cpp
    scheduler.cpp
    scheduler_calls.cpp
    spare_errors.cpp
    staging_area.cpp
    trace.cpp
    tuning.cpp)
target_link_libraries(octad_core PUBLIC Threads::Threads)
