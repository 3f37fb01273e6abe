# find_package(octad), pkg-config, and the archives that cpack makes.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/octad)
write_basic_package_version_file(octad-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT octad FILE octad-targets.cmake NAMESPACE octad:: DESTINATION ${package_folder})
if(octad_CUDA STREQUAL "nvcc")
  install(EXPORT octad-cuda FILE octad-cuda-targets.cmake NAMESPACE octad:: DESTINATION ${package_folder})
endif()
if(octad_MPI)
  install(EXPORT octad-mpi FILE octad-mpi-targets.cmake NAMESPACE octad:: DESTINATION ${package_folder})
endif()
install(FILES .cmake/octad-config.cmake .cmake/octad-dependencies.cmake
              "${PROJECT_BINARY_DIR}/octad-config-version.cmake" DESTINATION ${package_folder})

# The file finds the prefix from its own place, so that an archive works wherever it is unpacked.
set(pc_prefix "${CMAKE_INSTALL_PREFIX}")
cmake_path(RELATIVE_PATH pc_prefix BASE_DIRECTORY "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig")
string(PREPEND pc_prefix "\${pcfiledir}/")
cmake_path(APPEND pc_libdir "\${prefix}" "${CMAKE_INSTALL_LIBDIR}")
cmake_path(APPEND pc_includedir "\${prefix}" "${CMAKE_INSTALL_INCLUDEDIR}")
configure_file(.cmake/octad.pc.in octad.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/octad.pc" DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The octad contributors")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libhwloc-dev, libhwy-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libboost-dev, libopenblas0, g++")
include(CPack)
