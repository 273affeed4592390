include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/clsoa")
install(TARGETS clsoa EXPORT clsoa-targets)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/include/clsoa" TYPE INCLUDE)
install(EXPORT clsoa-targets NAMESPACE clsoa:: DESTINATION "${package_dir}")
write_basic_package_version_file(clsoa-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_SOURCE_DIR}/cmake/clsoa-config.cmake"
              "${PROJECT_BINARY_DIR}/clsoa-config-version.cmake"
        DESTINATION "${package_dir}")

if(WIN32)
  set(system_library ntdll)
  set(generators ZIP)
else()
  set(system_library dl)
  set(generators TGZ DEB)
endif()

# Its paths are relative, so that the installed folder can be moved.
set(pc_folder "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
file(RELATIVE_PATH prefix_from_pc_folder "/${pc_folder}" /)
configure_file("${PROJECT_SOURCE_DIR}/cmake/clsoa.pc.in" clsoa.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/clsoa.pc" DESTINATION "${pc_folder}")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR ${generators})
  set(CPACK_PACKAGE_CONTACT "The clsoa maintainers")
  set(CPACK_DEBIAN_PACKAGE_NAME libclsoa-dev)
  set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "ocl-icd-opencl-dev, opencl-clhpp-headers, libboost-dev")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
  include(CPack)
endif()
