# Settles octad_OPENCL. The back end needs only OpenCL's headers: it loads the library when it is first used.
set(octad_OPENCL OFF)
if(OCTAD_OPENCL)
  find_path(OCTAD_OPENCL_INCLUDE_DIR CL/cl.h)
  if(OCTAD_OPENCL_INCLUDE_DIR)
    set(octad_OPENCL ON)
    message(STATUS "octad's OpenCL back end: on")
  elseif(NOT OCTAD_OPENCL STREQUAL "AUTO")
    message(FATAL_ERROR "OCTAD_OPENCL needs CL/cl.h. On Debian or Ubuntu, `./run deps` installs it.")
  endif()
endif()

# One of the two libraries behind octad::opencl.
function(octad_configure_opencl target export_name)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${export_name} POSITION_INDEPENDENT_CODE ON
                                             CXX_VISIBILITY_PRESET hidden)
  target_include_directories(${target} SYSTEM PRIVATE "${OCTAD_OPENCL_INCLUDE_DIR}")
  octad_configure(${target})
  if(OCTAD_INSTALL)
    install(TARGETS ${target} EXPORT octad)
  endif()
endfunction()
