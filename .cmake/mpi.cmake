# Settles octad_MPI.
set(octad_MPI OFF)
if(OCTAD_MPI)
  if(PROJECT_IS_TOP_LEVEL)
    set(MPI_CXX_SKIP_MPICXX ON) # The C++ bindings, which MPI 3 dropped.
  endif()
  find_package(MPI 3 QUIET COMPONENTS CXX)
  if(MPI_FOUND)
    set(octad_MPI ON)
    message(STATUS "octad's MPI back end: on")
  elseif(NOT OCTAD_MPI STREQUAL "AUTO")
    message(FATAL_ERROR "OCTAD_MPI needs MPI 3 or later. On Debian or Ubuntu, install libopenmpi-dev.")
  endif()
endif()

# One of the two libraries behind octad::mpi.
function(octad_configure_mpi target export_name)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${export_name} POSITION_INDEPENDENT_CODE ON)
  octad_configure(${target})
  if(OCTAD_INSTALL)
    install(TARGETS ${target} EXPORT octad-mpi)
  endif()
endfunction()
