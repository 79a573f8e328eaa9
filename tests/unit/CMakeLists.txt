cliscript_glob(sources "${CMAKE_CURRENT_SOURCE_DIR}" *_test.cpp)
if(WIN32)
  list(FILTER sources EXCLUDE REGEX "^posix_")
else()
  list(FILTER sources EXCLUDE REGEX "^windows_")
endif()

add_executable(unit_tests ${sources})
set_target_properties(unit_tests PROPERTIES UNITY_BUILD ${CLISCRIPT_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(
  unit_tests
  PRIVATE cliscript_core cliscript_cmark cliscript_json cliscript_utfcpp GTest::gtest_main
)
target_compile_definitions(
  unit_tests
  PRIVATE PROBE_PATH="$<TARGET_FILE:probe>" REGEX_CASES="${CMAKE_CURRENT_SOURCE_DIR}/regex_cases.jsonl"
)
# In a unity build, the unprefixed macros of cmark.h would collide with windows.h.
target_compile_definitions(unit_tests PRIVATE CMARK_NO_SHORT_NAMES)
if(WIN32 OR (CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT CLISCRIPT_POSIX_ONLY))
  target_compile_definitions(unit_tests PRIVATE FINDS_DAEMONS=true)
else()
  target_compile_definitions(unit_tests PRIVATE FINDS_DAEMONS=false)
endif()
add_dependencies(unit_tests probe)
if(MINGW)
  target_link_options(unit_tests PRIVATE -static)
endif()

include(GoogleTest)
gtest_discover_tests(
  unit_tests
  TEST_PREFIX unit.
  DISCOVERY_MODE PRE_TEST
  DISCOVERY_TIMEOUT 60
  PROPERTIES LABELS unit
)
