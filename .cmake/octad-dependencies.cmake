# The libraries that octad links. Read by its own build and by the installed package; lists in octad_MISSING those
# that are not there.
set(octad_MISSING "")
find_package(Threads QUIET)
if(NOT Threads_FOUND)
  list(APPEND octad_MISSING threads)
endif()

function(octad_import_library name header)
  if(TARGET octad::${name})
    return()
  endif()
  find_library(OCTAD_${name}_LIBRARY ${name})
  find_path(OCTAD_${name}_INCLUDE_DIR ${header})
  if(NOT OCTAD_${name}_LIBRARY OR NOT OCTAD_${name}_INCLUDE_DIR)
    set(octad_MISSING ${octad_MISSING} lib${name} PARENT_SCOPE)
    return()
  endif()
  add_library(octad::${name} UNKNOWN IMPORTED GLOBAL)
  set_target_properties(octad::${name} PROPERTIES IMPORTED_LOCATION "${OCTAD_${name}_LIBRARY}"
                                                  INTERFACE_INCLUDE_DIRECTORIES "${OCTAD_${name}_INCLUDE_DIR}")
endfunction()

octad_import_library(hwloc hwloc.h)
octad_import_library(hwy hwy/highway.h)
octad_import_library(hwy_contrib hwy/contrib/sort/vqsort.h)

# CMake before 3.25.2 does not know that nvcc has C++20.
macro(octad_teach_cuda_20)
  if(NOT CMAKE_CUDA20_STANDARD_COMPILE_OPTION)
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  endif()
  if(NOT CMAKE_CUDA_STANDARD OR CMAKE_CUDA_STANDARD LESS 20)
    set(CMAKE_CUDA_STANDARD 20)
  endif()
endmacro()
