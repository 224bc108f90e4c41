include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/poise)
install(DIRECTORY include/poise TYPE INCLUDE COMPONENT core)
install(TARGETS poise_core EXPORT poise COMPONENT core)
install(EXPORT poise NAMESPACE poise:: FILE poiseConfig.cmake DESTINATION ${package_dir}
        COMPONENT core)
write_basic_package_version_file(poiseConfigVersion.cmake
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/poiseConfigVersion.cmake DESTINATION ${package_dir}
        COMPONENT core)
