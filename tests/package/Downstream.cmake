# For scripts that act as a user: they configure, build and test a project in their work directory.
include_guard(GLOBAL)

set(install_page "${PROJECT_SOURCE_DIR}/docs/install.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${install_page}")

# The manual's block "```LANGUAGE NAME" becomes the file $EXAMPLES/NAME.LANGUAGE.
file(REMOVE_RECURSE "${PROJECT_BINARY_DIR}/install-examples")
file(READ "${install_page}" remaining_text)
while(remaining_text MATCHES "```([a-z]+) ([a-z_]+)\n([^`]*)```(.*)")
  file(WRITE "${PROJECT_BINARY_DIR}/install-examples/${CMAKE_MATCH_2}.${CMAKE_MATCH_1}" "${CMAKE_MATCH_3}")
  set(remaining_text "${CMAKE_MATCH_4}")
endwhile()

# Adds the scripts in `directory` as the tests <label>.<script><suffix>. Further arguments are variables
# for their environment.
function(add_downstream_tests label directory suffix)
  cmake_path(GET CMAKE_COMMAND PARENT_PATH cmake_bin)
  add_cli_script_tests(
    PROGRAMS "cmake=${CMAKE_COMMAND}" "ctest=${CMAKE_CTEST_COMMAND}" "cpack=${cmake_bin}/cpack"
    DIRECTORY ${directory}
    COMMANDS "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/commands"
    TEST_PREFIX ${label}.
    TEST_SUFFIX "${suffix}"
    LABELS ${label}
    ENVIRONMENT
      "SOURCE=${PROJECT_SOURCE_DIR}" "INSTALLED=${PROJECT_BINARY_DIR}/installed"
      "EXAMPLES=${PROJECT_BINARY_DIR}/install-examples" "LIBRARIES=${CLISCRIPT_TOOLS_DIR}/sources"
      "BUILD=${PROJECT_BINARY_DIR}" "VERSION=${PROJECT_VERSION}" CMAKE_BUILD_PARALLEL_LEVEL=2
      "ARCHIVE_NAME=${CPACK_PACKAGE_NAME}-${PROJECT_VERSION}-${CPACK_SYSTEM_NAME}"
      "FAST_BUILD=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/FastBuild.cmake" ${ARGN}
    PROPERTIES FIXTURES_REQUIRED installed_package
  )
endfunction()
