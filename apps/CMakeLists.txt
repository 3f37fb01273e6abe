find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(FastFloat REQUIRED)
find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)
octad_import_library(gumbo gumbo.h)
octad_import_library(utf8proc utf8proc.h)
octad_import_library(zstd zstd.h)
if(octad_MISSING)
  message(FATAL_ERROR "The octad command needs ${octad_MISSING}. On Debian or Ubuntu, `./run deps` installs them.")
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
  groupby/measures.cpp
  groupby/pairs.cpp
  groupby/query.cpp
  groupby/report.cpp
  image/bmp.cpp
  image/image.cpp
  image/jpeg.cpp
  image/png.cpp
  image/pnm.cpp
  io/compression.cpp
  io/encoding.cpp
  io/filter.cpp
  io/findings.cpp
  io/input_files.cpp
  io/output_file.cpp
  io/temporary_name.cpp
  jobs/in_vectors.cpp
  jobs/linreg.cpp
  numeric/clustering.cpp
  numeric/matrix.cpp
  numeric/products.cpp
  numeric/regression.cpp
  numeric/similarity.cpp
  table/cell_scan.cpp
  table/layout.cpp
  table/load.cpp
  table/number.cpp
  table/row.cpp
  table/sample.cpp
  table/short_numbers.cpp
  table/tables.cpp
  text/automaton.cpp
  text/decoder.cpp
  text/html.cpp
  text/unicode.cpp
  text/utf8.cpp
  text/vector_scan.cpp
  text/words.cpp)
octad_vector_sources(jobs/in_vectors.cpp table/cell_scan.cpp table/short_numbers.cpp text/vector_scan.cpp)
# It defines a function that <cassert> declares otherwise.
set_source_files_properties(text/html.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# So that it rounds alike on every CPU and device.
set_source_files_properties(jobs/in_vectors.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
target_include_directories(octad_apps PUBLIC .)
target_include_directories(octad_apps SYSTEM PRIVATE "${OCTAD_BOOST_INCLUDE_DIR}")
target_link_libraries(
  octad_apps
  PUBLIC octad::octad fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE FastFloat::fast_float JPEG::JPEG octad::gumbo octad::hwy octad::utf8proc octad::zstd PNG::PNG ZLIB::ZLIB)
target_compile_definitions(octad_apps PRIVATE OCTAD_VERSION="${PROJECT_VERSION}")
octad_configure(octad_apps)
if(octad_CUDA)
  target_link_libraries(octad_apps PUBLIC octad::cuda)
  target_compile_definitions(octad_apps PUBLIC OCTAD_APPS_HAVE_CUDA)
  octad_cuda_sources(octad_apps jobs/kernels.cu)
endif()
if(octad_OPENCL)
  target_link_libraries(octad_apps PUBLIC octad::opencl)
  target_compile_definitions(octad_apps PUBLIC OCTAD_APPS_HAVE_OPENCL)
endif()

add_library(
  octad_commands OBJECT
  skip_highway_timer.cpp
  session.cpp
  commands/command.cpp
  commands/count.cpp
  commands/ep.cpp
  commands/groupby.cpp
  commands/histogram.cpp
  commands/index.cpp
  commands/info.cpp
  commands/kmeans.cpp
  commands/linreg.cpp
  commands/match.cpp
  commands/matmul.cpp
  commands/nbody.cpp
  commands/pageviews.cpp
  commands/ranking.cpp
  commands/similarity.cpp
  commands/sort.cpp
  commands/wordcount.cpp)
target_link_libraries(octad_commands PUBLIC octad_apps)
octad_configure(octad_commands)

add_subdirectory(script)
add_subdirectory(serve)

add_executable(octad main.cpp commands/script.cpp commands/serve.cpp)
target_link_libraries(octad PRIVATE octad_commands octad_script octad_serve)
octad_configure_program(octad INSTALL)
if(octad_MPI)
  add_executable(octad-mpi mpi_main.cpp)
  target_link_libraries(octad-mpi PRIVATE octad_commands octad::mpi)
  octad_configure_program(octad-mpi INSTALL)
endif()

foreach(example join pagerank ratings requests service top_k)
  add_executable(example-${example} examples/${example}.cpp)
  target_link_libraries(example-${example} PRIVATE octad::octad)
  octad_configure_program(example-${example})
endforeach()
target_include_directories(example-service SYSTEM PRIVATE "${OCTAD_BOOST_INCLUDE_DIR}")
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  # Asio 1.74 looks for clang's coroutines only where they used to be.
  target_compile_definitions(example-service PRIVATE BOOST_ASIO_HAS_CO_AWAIT BOOST_ASIO_HAS_STD_COROUTINE)
endif()

if(octad_CUDA)
  add_executable(example-nearest)
  octad_cuda_sources(example-nearest examples/nearest.cu)
  target_link_libraries(example-nearest PRIVATE octad::cuda)
  octad_configure_program(example-nearest)
endif()
if(octad_OPENCL)
  add_executable(example-initials examples/initials.cpp)
  target_link_libraries(example-initials PRIVATE octad::opencl)
  octad_configure_program(example-initials)
endif()
if(octad_MPI)
  add_executable(example-ranks examples/ranks.cpp)
  target_link_libraries(example-ranks PRIVATE octad::mpi)
  octad_configure_program(example-ranks)
endif()
