find_package(absl REQUIRED)
find_package(OpenMP REQUIRED)
find_package(TBB REQUIRED)
find_path(OCTAD_IPS4O_INCLUDE_DIR ips4o.hpp REQUIRED)

add_executable(octad-peer-side peer_side.cpp)
target_include_directories(octad-peer-side SYSTEM PRIVATE "${OCTAD_IPS4O_INCLUDE_DIR}")
target_link_libraries(octad-peer-side PRIVATE absl::flat_hash_map atomic octad::hwy_contrib octad::hwy
                                              OpenMP::OpenMP_CXX TBB::tbb)

add_executable(octad-own-side own_side.cpp)
target_link_libraries(octad-own-side PRIVATE octad::octad)

set(OCTAD_PEERS_MARCH native CACHE STRING "The -march of the programs that time octad and its peers")
foreach(side octad-peer-side octad-own-side)
  target_compile_options(${side} PRIVATE -O3 -march=${OCTAD_PEERS_MARCH})
  octad_configure_program(${side})
endforeach()
