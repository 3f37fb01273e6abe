# A program of its own, since it replaces operator new and stands between the library and the system.
set(fault_suites cancellation fork injection misbehaviour stress)
list(TRANSFORM fault_suites APPEND _test.cpp OUTPUT_VARIABLE fault_sources)
add_executable(octad_fault_tests ../main.cpp ../support/setups.cpp injector.cpp interposers.cpp sweep.cpp ${fault_sources})
target_include_directories(octad_fault_tests PRIVATE ..)
target_compile_definitions(octad_fault_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
# These tests spend their time in the library, so optimising them would only slow the build.
target_compile_options(octad_fault_tests PRIVATE -O0)
target_link_libraries(octad_fault_tests PRIVATE octad::octad doctest::doctest ${CMAKE_DL_LIBS})
octad_use_internals(octad_fault_tests core backends stages)
octad_configure(octad_fault_tests)
set_source_files_properties(../main.cpp interposers.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

file(STRINGS interposers.cpp wrapped REGEX "^[a-z_*]+ __wrap_")
list(TRANSFORM wrapped REPLACE ".* __wrap_([A-Za-z_0-9]+).*" "LINKER:--wrap=\\1")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS interposers.cpp)
target_link_options(octad_fault_tests PRIVATE ${wrapped})

foreach(suite ${fault_suites})
  octad_add_suite(octad_fault_tests faults/${suite})
endforeach()
