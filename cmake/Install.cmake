# The CMake package. Each library installs itself in tsp_add_library.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/truespin)
install(EXPORT truespin NAMESPACE truespin:: FILE truespinConfig.cmake DESTINATION ${package_dir})
write_basic_package_version_file(${PROJECT_BINARY_DIR}/truespinConfigVersion.cmake
                                 COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/truespinConfigVersion.cmake DESTINATION ${package_dir})
install(FILES LICENSE TYPE DOC)
