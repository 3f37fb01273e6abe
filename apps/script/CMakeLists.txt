# The language, which knows the computer only as a `Machine`.
add_library(octad_language STATIC)
octad_add_folders(octad_language parse interpret compile)
octad_add_group(octad_language parse script.cpp)
octad_embed(octad_language interpret/arithmetic.h)
target_include_directories(octad_language PUBLIC .. "${PROJECT_SOURCE_DIR}/core/include")
target_link_libraries(octad_language PUBLIC fmt::fmt PRIVATE ${CMAKE_DL_LIBS})
# The interpreter must round as generated code does.
target_compile_options(octad_language PRIVATE -ffp-contract=off)
octad_configure(octad_language)

# RuntimeMachine runs the language on an octad runtime. Unlike the other apps, it uses the back ends' private headers,
# to reach their compilers and devices.
add_library(octad_script STATIC device_work.cpp runtime_machine.cpp)
target_link_libraries(octad_script PUBLIC octad_language octad::octad)
octad_use_internals(octad_script backends core)
octad_configure(octad_script)
