add_library(octad_serve STATIC run.cpp server.cpp)
octad_embed(octad_serve page.html)
target_include_directories(octad_serve PUBLIC .. PRIVATE "${PROJECT_SOURCE_DIR}/core/include")
target_include_directories(octad_serve SYSTEM PRIVATE "${OCTAD_BOOST_INCLUDE_DIR}")
target_link_libraries(octad_serve PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
# The server mostly waits, and Boost.Beast takes long to optimise.
target_compile_options(octad_serve PRIVATE $<$<CONFIG:Release>:-O1> $<$<CONFIG:Sanitize>:-O0>)
octad_configure(octad_serve)
