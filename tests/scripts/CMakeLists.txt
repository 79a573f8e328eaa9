# The runner, tested by itself. portable/ needs only the probe; the other directories also use a POSIX shell.
set(directories portable)
if(NOT WIN32)
  list(APPEND directories verdicts language runner update)
  # These need a compiler and debuggers.
  if(NOT CLISCRIPT_QUICK_TESTS)
    list(APPEND directories debugging)
  endif()
endif()

# [reaper] means that the runner can find daemons.
set(reaper OFF)
if(WIN32 OR (CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT CLISCRIPT_POSIX_ONLY))
  set(reaper ON)
endif()
string(FIND "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_DEBUG}" -fsanitize= sanitize_index)

foreach(directory IN LISTS directories)
  add_cli_script_tests(
    cliscript
    probe
    DIRECTORY ${directory}
    TEST_PREFIX ${directory}.
    COMMANDS commands
    LABELS scripts
    TIMEOUT 300
    CONDITIONS reaper=${reaper} "sanitized=$<NOT:$<EQUAL:${sanitize_index},-1>>"
  )
endforeach()

if(NOT WIN32)
  add_cli_script_tests(
    cliscript
    probe
    DIRECTORY suite
    TEST_PREFIX suite.
    SETUP suite/support/setup.txtar
    TEARDOWN suite/support/teardown.txtar
    COMMANDS commands
    LABELS scripts
    TIMEOUT 300
    CONDITIONS reaper=${reaper}
  )
endif()

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_cli_script_tests(
    cliscript
    probe
    DIRECTORY confinement
    TEST_PREFIX confinement.
    SETUP confinement/support/setup.txtar
    TEARDOWN confinement/support/teardown.txtar
    COMMANDS commands
    LABELS scripts
    TIMEOUT 300
    ENVIRONMENT "BINARY_DIR=${CMAKE_CURRENT_BINARY_DIR}"
  )
endif()
