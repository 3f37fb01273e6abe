# The language, which knows the computer only as a `Machine`.
add_library(
  octad_language STATIC
  algebra.cpp
  analysis.cpp
  builtins.cpp
  compiled_loop.cpp
  display.cpp
  estimate.cpp
  expressions.cpp
  format.cpp
  generator.cpp
  host_code.cpp
  indexing.cpp
  kernel.cpp
  lexer.cpp
  loop_layout.cpp
  loop_plan.cpp
  matrix.cpp
  operators.cpp
  output_builtins.cpp
  parallel.cpp
  parser.cpp
  plot.cpp
  reducing_builtins.cpp
  scalar.cpp
  script.cpp
  shape_builtins.cpp
  statements.cpp
  watch.cpp
  workspace.cpp)
octad_embed(octad_language arithmetic.h)
target_include_directories(octad_language PUBLIC .. "${PROJECT_SOURCE_DIR}/core/include")
target_link_libraries(octad_language PUBLIC fmt::fmt PRIVATE ${CMAKE_DL_LIBS})
# It must round as generated code does.
target_compile_options(octad_language PRIVATE -ffp-contract=off)
octad_configure(octad_language)
set_target_properties(octad_language PROPERTIES UNITY_BUILD_BATCH_SIZE 0)

# The runtime as such a machine. Unlike the other apps, it uses the back ends' own headers: those of the compilers.
add_library(octad_script STATIC device_work.cpp runtime_machine.cpp)
target_link_libraries(octad_script PUBLIC octad_language octad::octad)
octad_use_internals(octad_script backends core)
octad_configure(octad_script)
