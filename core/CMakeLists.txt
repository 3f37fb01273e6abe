octad_add_layer(core EXPORT_NAME core)
octad_add_folders(octad_core src/support src/memory src/trace src/scheduler)
target_link_libraries(octad_core PUBLIC Threads::Threads)
