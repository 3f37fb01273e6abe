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

# This library holds everything but the commands themselves, so that tests can reach it.
add_library(octad_apps STATIC)
# These two unity groups are hot: they run for every record. Folders that call each other in their inner loops share a
# group, so that those calls can be inlined.
octad_add_folders(octad_apps formats/text formats/image io/filters jobs/groupby)
octad_add_folders(octad_apps formats/csv jobs/input jobs jobs/numeric)
# This group is cold: options, help, reports, the progress bar, and opening and writing files.
octad_add_folders(octad_apps cli io jobs/runner)
octad_vector_sources(formats/csv/cell_scan.cpp formats/csv/short_numbers.cpp formats/text/vector_scan.cpp
                     jobs/in_vectors.cpp)
# html.cpp defines __assert_fail, which <cassert> declares differently, so it cannot share a translation unit.
set_source_files_properties(formats/text/html.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Without fused multiply-adds, the numeric jobs round alike on every CPU and device.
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

# A job's loops are compiled into the command that runs it, so the commands are fully optimised.
add_library(octad_commands OBJECT)
set(text count index match pageviews ranking sort wordcount)
set(numeric command ep groupby histogram info kmeans linreg matmul nbody similarity)
foreach(group text numeric)
  list(TRANSFORM ${group} REPLACE "(.+)" "commands/\\1.cpp")
  octad_add_group(octad_commands ${group} ${${group}})
endforeach()
octad_add_group(octad_commands numeric skip_highway_timer.cpp)
target_link_libraries(octad_commands PUBLIC octad_apps)
octad_configure(octad_commands)

add_subdirectory(script)
add_subdirectory(serve)

add_executable(octad main.cpp commands/script.cpp commands/serve.cpp)
target_link_libraries(octad PRIVATE octad_commands octad_script octad_serve)
octad_configure_program(octad INSTALL)
octad_optimise_lightly(octad)
if(octad_MPI)
  add_executable(octad-mpi mpi_main.cpp)
  target_link_libraries(octad-mpi PRIVATE octad_commands octad::mpi)
  octad_configure_program(octad-mpi INSTALL)
endif()
