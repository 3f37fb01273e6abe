octad_add_layer(
  backends
  EXPORT_NAME backends
  USES core
  SOURCES
    control_thread.cpp
    cpu/cgroup.cpp
    cpu/topology.cpp
    cpu/worker_pools.cpp
    engine.cpp
    runtime.cpp)
target_link_libraries(octad_backends PRIVATE octad::hwloc octad::hwy)
