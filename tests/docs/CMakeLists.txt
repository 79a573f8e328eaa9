# The README and the manual, run as Markdown tests by the runner itself.
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

file(GLOB starter_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/templates/starter/src/*.cpp")
add_executable(documented_eon ${starter_sources})
target_compile_features(documented_eon PRIVATE cxx_std_23)

# The manual shows this program's stack, so its frames and file names must not depend on the build.
add_executable(documented_median median.cpp)
target_compile_features(documented_median PRIVATE cxx_std_23)
target_compile_options(documented_median PRIVATE -O0 -g "-ffile-prefix-map=${CMAKE_CURRENT_SOURCE_DIR}/=")
target_compile_definitions(documented_median PRIVATE _GLIBCXX_NO_ASSERTIONS)

set_target_properties(documented_eon PROPERTIES OUTPUT_NAME eon)
set_target_properties(documented_median PROPERTIES OUTPUT_NAME median)
set(programs "eon=$<TARGET_FILE:documented_eon>" "median=$<TARGET_FILE:documented_median>")
find_program(FILECHECK_PROGRAM NAMES FileCheck FileCheck-14)
if(FILECHECK_PROGRAM)
  list(APPEND programs "FileCheck=${FILECHECK_PROGRAM}")
endif()

# These pages have no examples, or ones that need whole projects and are run by tests/cmake and tests/package.
set(other_pages "cmake|contributing|dashboards|install|limits|performance|platforms")
file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/docs/*.md")
list(FILTER pages EXCLUDE REGEX "/(${other_pages})\\.md$")
list(APPEND pages "${PROJECT_SOURCE_DIR}/README.md")

add_cli_script_tests(
  cliscript
  PROGRAMS ${programs} "cmake=${CMAKE_COMMAND}" "ctest=${CMAKE_CTEST_COMMAND}" "python=${Python3_EXECUTABLE}"
  DIRECTORY claims
  SCRIPTS ${pages}
  TEST_PREFIX docs.
  LABELS docs
  TIMEOUT 300
  ENVIRONMENT "SOURCE=${PROJECT_SOURCE_DIR}" "CMAKE_PREFIX_PATH=${PROJECT_BINARY_DIR}/installed"
  PROPERTIES FIXTURES_REQUIRED installed_package
)

add_test(
  NAME docs.check
  COMMAND cliscript --check --program cliscript --program median ${pages}
)
add_test(
  NAME docs.reference
  COMMAND
    Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/check_manual.py" "${PROJECT_SOURCE_DIR}"
    "$<TARGET_FILE:cliscript>"
)
set_tests_properties(docs.check docs.reference PROPERTIES LABELS docs)
