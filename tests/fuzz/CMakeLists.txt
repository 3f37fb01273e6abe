# Only the parsers and the core are built for fuzzing, because the rest of the library would take minutes to instrument.
set(parsers
    apps/cli/data_options.cpp
    apps/cli/options.cpp
    apps/formats/csv/data_numbers.cpp
    apps/formats/csv/data_scanner.cpp
    apps/formats/csv/footer.cpp
    apps/formats/csv/layout.cpp
    apps/formats/csv/number.cpp
    apps/formats/csv/row.cpp
    apps/formats/csv/sample.cpp
    apps/formats/image/bmp.cpp
    apps/formats/image/image.cpp
    apps/formats/image/jpeg.cpp
    apps/formats/image/png.cpp
    apps/formats/image/pnm.cpp
    apps/formats/text/automaton.cpp
    apps/formats/text/unicode.cpp
    apps/formats/text/utf8.cpp
    apps/formats/text/words.cpp
    apps/io/filters/compression.cpp
    apps/io/filters/encoding.cpp
    apps/io/filters/filter.cpp
    apps/io/filters/frames.cpp
    apps/jobs/groupby/pairs.cpp
    apps/jobs/groupby/query.cpp
    microbench/predict/replay.cpp
    microbench/predict/unit_graph.cpp
    stages/src/input/byte_source.cpp)
set(apart
    apps/formats/csv/cell_scan.cpp
    apps/formats/csv/decimal_scan.cpp
    apps/formats/csv/header.cpp
    apps/formats/text/collations.cpp
    apps/formats/text/html.cpp
    apps/formats/text/html_limits.cpp
    apps/formats/text/sort_keys.cpp
    apps/formats/text/vector_scan.cpp)
list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/)
list(TRANSFORM apart PREPEND ${PROJECT_SOURCE_DIR}/)
set_source_files_properties(${apart} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

find_package(FastFloat REQUIRED)
find_package(fmt REQUIRED)
add_library(octad_parsers STATIC ${parsers} ${apart})
foreach(folder apps microbench core/include backends/include stages/include)
  target_include_directories(octad_parsers PUBLIC ${PROJECT_SOURCE_DIR}/${folder})
endforeach()
target_link_libraries(
  octad_parsers
  PUBLIC fmt::fmt octad_core octad::utf8proc
  PRIVATE FastFloat::fast_float JPEG::JPEG nlohmann_json::nlohmann_json octad::gumbo octad::hwy octad::zstd PNG::PNG
          octad::isal)
octad_use_internals(octad_parsers core backends stages)
octad_configure(octad_parsers)
# clang-tidy checks these sources in their own targets.
set_target_properties(octad_parsers PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_executable(octad-fuzz files.cpp main.cpp options.cpp script.cpp tables.cpp text.cpp)
target_link_libraries(octad-fuzz PRIVATE octad_language octad_parsers)
target_link_options(octad-fuzz PRIVATE -fsanitize=fuzzer)
target_include_directories(octad-fuzz PRIVATE ..)
# The reference models need no coverage, which would only slow them down.
target_compile_options(octad-fuzz PRIVATE -fno-sanitize-coverage=trace-cmp)
octad_configure_program(octad-fuzz)
