add_library(octad_serve STATIC run.cpp server.cpp)
octad_embed(octad_serve page.html)
target_include_directories(octad_serve PUBLIC .. PRIVATE "${PROJECT_SOURCE_DIR}/core/include")
target_include_directories(octad_serve SYSTEM PRIVATE "${OCTAD_BOOST_INCLUDE_DIR}")
target_link_libraries(octad_serve PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
octad_optimise_lightly(octad_serve) # It only waits.
octad_configure(octad_serve)
