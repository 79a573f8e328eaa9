# The language server in a real editor, with the configuration of templates/editors.

set(nvim "${CLISCRIPT_TOOLS_DIR}/neovim/bin/nvim")
if(NOT EXISTS "${nvim}")
  message(STATUS "Not testing Neovim: that needs neovim/ in CLISCRIPT_TOOLS_DIR")
  return()
endif()

add_cli_script_tests(
  cliscript
  PROGRAMS "nvim=${nvim}" "cmake=${CMAKE_COMMAND}"
  SCRIPTS neovim.txtar
  TEST_PREFIX editors.
  LABELS editors
  ENVIRONMENT "CMAKE_PREFIX_PATH=${PROJECT_BINARY_DIR}/installed" "SOURCE=${PROJECT_SOURCE_DIR}"
  PROPERTIES FIXTURES_REQUIRED installed_package
)
