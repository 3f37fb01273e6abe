find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
octad_import_library(utf8proc utf8proc.h)
if(octad_MISSING)
  message(FATAL_ERROR "The octad command needs ${octad_MISSING}. On Debian or Ubuntu, `./run deps` installs it.")
endif()

# All but the commands themselves, so that tests can reach it.
add_library(
  octad_apps STATIC
  cli/options.cpp
  cli/program.cpp
  cli/progress_bar.cpp
  cli/report.cpp
  cli/settings.cpp
  cli/subcommand.cpp
  commands/sort_keys.cpp
  io/input_files.cpp
  io/output_file.cpp
  text/decoder.cpp
  text/unicode.cpp
  text/utf8.cpp
  text/vector_scan.cpp
  text/words.cpp)
octad_vector_sources(text/vector_scan.cpp)
target_include_directories(octad_apps PUBLIC .)
target_link_libraries(octad_apps PUBLIC octad::octad fmt::fmt nlohmann_json::nlohmann_json PRIVATE octad::hwy octad::utf8proc)
target_compile_definitions(octad_apps PRIVATE OCTAD_VERSION="${PROJECT_VERSION}")
octad_configure(octad_apps)
if(octad_CUDA)
  target_link_libraries(octad_apps PUBLIC octad::cuda)
  target_compile_definitions(octad_apps PUBLIC OCTAD_APPS_HAVE_CUDA)
  octad_cuda_sources(octad_apps jobs/kernels.cu)
endif()

add_executable(
  octad
  main.cpp
  session.cpp
  commands/count.cpp
  commands/info.cpp
  commands/ranking.cpp
  commands/sort.cpp
  commands/wordcount.cpp)
target_link_libraries(octad PRIVATE octad_apps)
octad_configure_program(octad INSTALL)

add_executable(example-requests examples/requests.cpp)
target_link_libraries(example-requests PRIVATE octad::octad)
octad_configure_program(example-requests)

if(octad_CUDA)
  add_executable(example-nearest)
  octad_cuda_sources(example-nearest examples/nearest.cu)
  target_link_libraries(example-nearest PRIVATE octad::cuda)
  octad_configure_program(example-nearest)
endif()
