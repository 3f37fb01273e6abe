find_library(OCTAD_BOOST_CONTEXT_LIBRARY boost_context REQUIRED)

add_library(octad_simulator STATIC block.cpp machine.cpp memory.cpp runtime_calls.cpp)
target_include_directories(octad_simulator SYSTEM PUBLIC include)
target_include_directories(octad_simulator SYSTEM PRIVATE "${OCTAD_BOOST_INCLUDE_DIR}")
target_link_libraries(octad_simulator PRIVATE "${OCTAD_BOOST_CONTEXT_LIBRARY}")
set_target_properties(octad_simulator PROPERTIES POSITION_INDEPENDENT_CODE ON)
octad_configure(octad_simulator)
# The fibers' lasting frames move between threads, which would unbalance ThreadSanitizer's record of each one's calls.
set_source_files_properties(block.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -fno-sanitize=thread)
