# add_cli_script_tests() adds this directory to hold its TEST_INCLUDE_FILES: see Generation.cmake.
# The caller may enable testing only later.
enable_testing()
