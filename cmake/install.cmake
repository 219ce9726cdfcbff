# What `cmake --install` gives. Every path in it is relative, so the tree can be moved afterwards.
include(CMakePackageConfigHelpers)

install(TARGETS lanemath EXPORT lanemath)
if(LANEMATH_CLASSIC)
  install(TARGETS CpuMathNative)
endif()
install(FILES ${headers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/lanemath)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/THIRD_PARTY_NOTICES.md
        DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/lanemath)

# For find_package(lanemath).
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/lanemath)
install(EXPORT lanemath NAMESPACE lanemath:: FILE shared.cmake DESTINATION ${package_dir})
if(LANEMATH_STATIC)
  install(TARGETS lanemath_static EXPORT lanemath_static)
  install(EXPORT lanemath_static NAMESPACE lanemath:: FILE static.cmake DESTINATION ${package_dir})
endif()
configure_file(${CMAKE_CURRENT_LIST_DIR}/lanemathConfig.cmake.in lanemathConfig.cmake @ONLY)
write_basic_package_version_file(lanemathConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/lanemathConfig.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/lanemathConfigVersion.cmake DESTINATION ${package_dir})

# For pkg-config.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
           OUTPUT_VARIABLE pkgconfig_to_prefix)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX}
           OUTPUT_VARIABLE prefix_to_libdir)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX}
           OUTPUT_VARIABLE prefix_to_includedir)
configure_file(${CMAKE_CURRENT_LIST_DIR}/lanemath.pc.in lanemath.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/lanemath.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
