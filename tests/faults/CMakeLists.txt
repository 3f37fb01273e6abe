# A program of its own, since it replaces operator new and stands between the library and the system.
octad_add_test_program(octad_fault_tests interposers.cpp)
octad_add_group(octad_fault_tests ../faults injector.cpp sweep.cpp)
octad_add_suites(octad_fault_tests ../faults)
# These tests spend their time in the library, so optimising them would only slow the build.
target_compile_options(octad_fault_tests PRIVATE -O0)
target_link_libraries(octad_fault_tests PRIVATE ${CMAKE_DL_LIBS})

file(STRINGS interposers.cpp wrapped REGEX "^[a-z_*]+ __wrap_")
list(TRANSFORM wrapped REPLACE ".* __wrap_([A-Za-z_0-9]+).*" "LINKER:--wrap=\\1")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS interposers.cpp)
target_link_options(octad_fault_tests PRIVATE ${wrapped})
