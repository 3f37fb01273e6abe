find_library(OCTAD_BOOST_CONTEXT_LIBRARY boost_context REQUIRED)

add_library(octad_simulator STATIC block.cpp compiler.cpp library.cpp machine.cpp memory.cpp runtime_calls.cpp)
target_include_directories(octad_simulator SYSTEM PUBLIC include)
target_include_directories(octad_simulator SYSTEM PRIVATE "${OCTAD_BOOST_INCLUDE_DIR}")
target_link_libraries(octad_simulator PRIVATE "${OCTAD_BOOST_CONTEXT_LIBRARY}" octad_backends)
target_compile_definitions(octad_simulator PRIVATE OCTAD_SIMULATOR_CXX="${CMAKE_CXX_COMPILER}")
octad_embed(octad_simulator generated.h kernel_entry.h)
octad_use_internals(octad_simulator backends core)
set_target_properties(octad_simulator PROPERTIES POSITION_INDEPENDENT_CODE ON)
octad_configure(octad_simulator)
# The fibers' lasting frames move between threads, which would unbalance ThreadSanitizer's record of each one's calls.
set_source_files_properties(block.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -fno-sanitize=thread)
