# Small scripts, each with its expected verdict. CMake evaluates the verdict, so a runner that passed every script
# would fail these tests.
function(add_case_test case)
  cmake_path(REMOVE_EXTENSION case LAST_ONLY OUTPUT_VARIABLE name)
  add_test(
    NAME "cases.${name}"
    COMMAND
      "${CMAKE_COMMAND}" "-DRUNNER=$<TARGET_FILE:cliscript>" "-DCASE=${CMAKE_CURRENT_SOURCE_DIR}/${case}" -P
      "${CMAKE_CURRENT_SOURCE_DIR}/check_case.cmake"
  )
  set_tests_properties("cases.${name}" PROPERTIES LABELS scripts ${ARGN})
endfunction()

cliscript_glob(cases "${CMAKE_CURRENT_SOURCE_DIR}" *.txtar *.md)
list(FILTER cases EXCLUDE REGEX "/support/|^invalid/")
# Only the Linux build can tell whether a pipe still has a reader.
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR CLISCRIPT_POSIX_ONLY)
  list(REMOVE_ITEM cases verdicts/pipe-death-reader-alive.txtar)
endif()
foreach(case IN LISTS cases)
  add_case_test("${case}")
endforeach()

# check_case.cmake must reject each of these cases, with this message.
add_case_test(invalid/no-pattern.txtar PASS_REGULAR_EXPRESSION "missing '# says:' header")
add_case_test(invalid/pattern-matches-script.txtar PASS_REGULAR_EXPRESSION "matches the script itself")
add_case_test(invalid/pattern-matches-path.txtar PASS_REGULAR_EXPRESSION "no message matches")
add_case_test(invalid/pattern-matches-expansion.txtar PASS_REGULAR_EXPRESSION "no message matches")
add_case_test(invalid/wrong-verdict.txtar PASS_REGULAR_EXPRESSION "expected 'pass', but")
