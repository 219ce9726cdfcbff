# What `cmake --install` gives. Every path in it is relative, so the tree can be moved afterwards.
include(CMakePackageConfigHelpers)

install(TARGETS lanemath EXPORT lanemath)
install(TARGETS CpuMathNative)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/capi/include/ TYPE INCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/THIRD_PARTY_NOTICES.md
        DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/lanemath)

# For find_package(lanemath). The library has no public dependencies, so its target is all it takes.
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/lanemath)
install(EXPORT lanemath NAMESPACE lanemath:: FILE lanemathConfig.cmake DESTINATION ${package_dir})
write_basic_package_version_file(lanemathConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/lanemathConfigVersion.cmake DESTINATION ${package_dir})

# For pkg-config.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
           OUTPUT_VARIABLE pkgconfig_to_prefix)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX}
           OUTPUT_VARIABLE prefix_to_libdir)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX}
           OUTPUT_VARIABLE prefix_to_includedir)
configure_file(${CMAKE_CURRENT_LIST_DIR}/lanemath.pc.in lanemath.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/lanemath.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
