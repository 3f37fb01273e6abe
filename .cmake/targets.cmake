if(OCTAD_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  find_program(OCTAD_CCACHE_PROGRAM ccache)
  if(OCTAD_CCACHE_PROGRAM)
    # With relative paths, the folders under build/ share what they compile alike.
    set(CMAKE_CXX_COMPILER_LAUNCHER env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" "${OCTAD_CCACHE_PROGRAM}")
    set(CMAKE_CUDA_COMPILER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER})
  endif()
endif()

# Settings for every target of the project.
function(octad_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${OCTAD_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 16)
  if(PROJECT_IS_TOP_LEVEL)
    target_compile_options(${target} PRIVATE
                           "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wconversion;-Wsign-conversion>"
                           "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wthread-safety>")
  endif()
  if(OCTAD_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE "$<IF:$<COMPILE_LANGUAGE:CUDA>,-Werror=all-warnings,-Werror>")
  endif()
endfunction()

# For targets whose speed does not matter, such as tests and reports.
function(octad_optimise_lightly)
  foreach(target ${ARGN})
    target_compile_options(${target} PRIVATE $<$<AND:$<COMPILE_LANGUAGE:CXX>,$<CONFIG:Release>>:-O1>)
  endforeach()
endfunction()

# A program in bin/. With INSTALL, users get it too.
function(octad_configure_program target)
  octad_configure(${target})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
  if(OCTAD_INSTALL AND INSTALL IN_LIST ARGN)
    install(TARGETS ${target})
  endif()
endfunction()

# Adds sources to a target, as a group that a unity build compiles together. A new file then changes no other group, so
# ccache still finds those.
function(octad_add_group target name)
  target_sources(${target} PRIVATE ${ARGN})
  string(MAKE_C_IDENTIFIER "${name}" group)
  set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP ${group})
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
endfunction()

# Adds the .cpp files of some folders as one group, which is named after the first.
function(octad_add_folders target)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  octad_add_group(${target} ${ARGV1} ${sources})
endfunction()

# Sources that Highway compiles once for each instruction set.
function(octad_vector_sources)
  set_source_files_properties(${ARGN} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# Lets a target include the internal headers of the given layers.
function(octad_use_internals target)
  foreach(layer ${ARGN})
    target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/${layer}/src")
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE "${OCTAD_BOOST_INCLUDE_DIR}")
endfunction()

# A layer of the library, from the current folder: include/ is installed, and src/ is not. It can include only its own
# headers and those of the layers in USES, so an include that points up does not compile.
function(octad_add_layer layer)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXPORT_NAME" "USES")
  set(target octad_${layer})
  add_library(${target} STATIC)
  add_library(octad::${arg_EXPORT_NAME} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${arg_EXPORT_NAME} POSITION_INDEPENDENT_CODE ON
                                             CXX_VISIBILITY_PRESET hidden)
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
  octad_configure(${target})
  octad_use_internals(${target} ${layer} ${arg_USES})
  list(TRANSFORM arg_USES PREPEND octad_)
  target_link_libraries(${target} PUBLIC ${arg_USES})
  if(OCTAD_INSTALL)
    install(TARGETS ${target} EXPORT octad INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    install(DIRECTORY include/ TYPE INCLUDE)
  endif()
endfunction()

# Reads a file, with each `#include "NAME"` replaced by that file from beside it, or from the stages' device headers.
function(octad_read_whole path result)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
  file(READ "${path}" text)
  cmake_path(GET path PARENT_PATH folder)
  cmake_path(GET path FILENAME own_name)
  while(text MATCHES "#include \"([^\"]+)\"")
    set(name "${CMAKE_MATCH_1}")
    set(included "${folder}/${name}")
    if(NOT EXISTS "${included}")
      set(included "${PROJECT_SOURCE_DIR}/stages/include/octad/detail/device/${name}")
    endif()
    octad_read_whole("${included}" part)
    string(REPLACE "#include \"${name}\"" "${part}" text "${text}")
  endwhile()
  set(${result} "#line 1 \"${own_name}\"\n${text}" PARENT_SCOPE)
endfunction()

# Lets the target's sources say `#include "NAME.text"` to get each of these files as a string literal.
function(octad_embed target)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}_texts")
  foreach(file ${ARGN})
    if(file MATCHES "[.]cl$")
      octad_read_whole("${CMAKE_CURRENT_SOURCE_DIR}/${file}" text)
    else()
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
      file(READ "${file}" text)
    endif()
    cmake_path(GET file FILENAME name)
    file(CONFIGURE OUTPUT "${folder}/${name}.text" CONTENT "R\"text(@text@)text\"\n" @ONLY)
  endforeach()
  target_include_directories(${target} PRIVATE "${folder}")
endfunction()
