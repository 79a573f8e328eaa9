# The installed package: the runner, the CMake module and the templates. No path in it is absolute.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir "${CMAKE_INSTALL_DATADIR}/cmake/CliScriptTests")
set(config "${PROJECT_BINARY_DIR}/package/CliScriptTestsConfig")
configure_package_config_file(
  templates/CliScriptTestsConfig.cmake.in
  "${config}.cmake"
  INSTALL_DESTINATION "${package_dir}"
  PATH_VARS CMAKE_INSTALL_BINDIR
  NO_CHECK_REQUIRED_COMPONENTS_MACRO
  NO_SET_AND_CHECK_MACRO
)
# A project that asks for 0.1 gets any later 0.x. Nothing links to the package, so a build for any word size may
# use it.
write_basic_package_version_file("${config}Version.cmake" COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)

install(TARGETS cliscript)
install(
  FILES "${config}.cmake" "${config}Version.cmake" cmake/CliScriptTests.cmake
  DESTINATION "${package_dir}"
)
install(DIRECTORY cmake/CliScriptTests DESTINATION "${package_dir}")
install(FILES templates/dashboard.cmake DESTINATION "${CMAKE_INSTALL_DATADIR}/CliScriptTests")
install(DIRECTORY templates/starter DESTINATION "${CMAKE_INSTALL_DATADIR}/CliScriptTests")
# A checkout may contain the outputs of packaging the VS Code extension.
install(
  DIRECTORY templates/editors
  DESTINATION "${CMAKE_INSTALL_DATADIR}/CliScriptTests"
  REGEX "/vscode/(node_modules|out|[^/]*\\.vsix)$" EXCLUDE
)
include("${CMAKE_CURRENT_LIST_DIR}/Licenses.cmake")

set(archive_root "${PROJECT_BINARY_DIR}/package/archive")
set(CPACK_PROJECT_CONFIG_FILE "${PROJECT_BINARY_DIR}/package/CPackProjectConfig.cmake")
configure_file(templates/ArchiveCMakeLists.txt.in "${archive_root}/CMakeLists.txt" @ONLY)
configure_file(templates/CPackProjectConfig.cmake.in "${CPACK_PROJECT_CONFIG_FILE}" @ONLY)

set(CPACK_GENERATOR TGZ)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_SYSTEM_NAME "${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CHECKSUM SHA256)
set(CPACK_PACKAGE_CONTACT "The CliScriptTests maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake (>= 4.4)")
include(CPack)
