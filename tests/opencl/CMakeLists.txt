# Skipped where there is no OpenCL device. PoCL makes one of the CPU.
octad_add_test_program(octad_opencl_tests ../device/main.cpp ../device/setups.cpp checks.cpp drivers_test.cpp
                       jobs_test.cpp oclgrind_test.cpp)
target_include_directories(octad_opencl_tests SYSTEM PRIVATE "${OCTAD_OPENCL_INCLUDE_DIR}")
target_compile_definitions(octad_opencl_tests PRIVATE OCTAD_TESTED_BACKEND=opencl)
target_link_libraries(octad_opencl_tests PRIVATE octad::opencl)

octad_add_suite(octad_opencl_tests opencl/drivers)
octad_add_suite(octad_opencl_tests opencl/jobs)

if(OCTAD_BUILD_APPS)
  target_sources(octad_opencl_tests PRIVATE commands_test.cpp model_test.cpp)
  octad_add_suite(octad_opencl_tests opencl/commands)
  octad_add_suite(octad_opencl_tests opencl/model)
endif()

# It exits with 0 whatever it finds. A small device keeps it quick, and shows that the limits are heeded.
find_program(OCTAD_OCLGRIND oclgrind)
if(OCTAD_OCLGRIND)
  set(checked "${OCTAD_OCLGRIND}" --data-races --uniform-writes --check-api --max-wgsize 32 --local-mem-size 2048
              --global-mem-size 4194304 $<TARGET_FILE:octad_opencl_tests>)
  octad_add_suite("${checked}" opencl/oclgrind)
  add_test(NAME opencl/oclgrind-speaks COMMAND ${checked} --no-skip "--test-case=a read beyond an array")
  set_tests_properties(opencl/oclgrind PROPERTIES FAIL_REGULAR_EXPRESSION "test cases: +0 |Kernel:|[Oo]clgrind -|OCLGRIND")
  set_tests_properties(opencl/oclgrind-speaks PROPERTIES PASS_REGULAR_EXPRESSION "Invalid read.*Kernel:" ENVIRONMENT
                                                         "${test_environment}")
endif()
