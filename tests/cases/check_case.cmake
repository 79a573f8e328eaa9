# cmake -DRUNNER=... -DCASE=... -P check_case.cmake
#
# A case's header specifies the expected result:
#   # expect: pass|fail|error|skip
#   # args: additional runner arguments, where {dir} is the case's directory
#   # says: a pattern for the runner's message; required for fail and error
cmake_minimum_required(VERSION 4.4)

file(READ "${CASE}" text)
foreach(key IN ITEMS expect args says)
  if(text MATCHES "# ${key}: ([^\r\n]*)")
    set(${key} "${CMAKE_MATCH_1}")
  endif()
endforeach()
# CMake's dot always matches a newline.
string(REPLACE "(?s)" "" pattern "${says}")

# Messages quote the script's words, so a pattern that matches the script does not identify a message.
if(expect MATCHES "^(fail|error)$")
  if(NOT DEFINED says)
    message(FATAL_ERROR "missing '# says:' header: any failure would be accepted")
  endif()
  string(REGEX REPLACE "# (expect|args|says): [^\n]*" "" script "${text}")
  if(script MATCHES "${pattern}")
    message(FATAL_ERROR "'# says:' matches the script itself; add words of the message to '${says}'")
  endif()
endif()

cmake_path(GET CASE PARENT_PATH directory)
separate_arguments(args UNIX_COMMAND "${args}")
list(TRANSFORM args REPLACE "{dir}" "${directory}")
# An annotation would repeat the case's path among the messages.
unset(ENV{GITHUB_ACTIONS})
# The cases that could hang would do so for 15 seconds or more.
execute_process(
  COMMAND "${RUNNER}" --skip-code 77 ${args} "${CASE}"
  RESULT_VARIABLE status
  OUTPUT_VARIABLE output
  ERROR_VARIABLE output
  TIMEOUT 14
)

set(status_for_pass 0)
set(status_for_fail 1)
set(status_for_error 2)
set(status_for_skip 77)
if(NOT status STREQUAL status_for_${expect})
  message(FATAL_ERROR "expected '${expect}', but the runner's exit status is ${status}:\n${output}")
endif()

# The pattern must not match what the report repeats of the case: its path, comments, commands and arguments.
cmake_path(REMOVE_EXTENSION CASE LAST_ONLY OUTPUT_VARIABLE case_stem)
string(REPLACE "${case_stem}" "" messages "\n${output}")
string(
  REGEX REPLACE
  "\n([>#] |  expanded: |rerun: |\\$WORK was |[^\n]*: still running: )[^\n]*"
  ""
  messages
  "${messages}"
)
if(DEFINED says AND NOT messages MATCHES "${pattern}")
  message(FATAL_ERROR "no message matches '${says}':\n${output}")
endif()
