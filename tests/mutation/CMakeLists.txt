find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

add_executable(mutation_injector injector.cpp)
target_compile_features(mutation_injector PRIVATE cxx_std_23)

add_test(
  NAME mutation
  COMMAND
    Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/check_mutants.py" --runner "$<TARGET_FILE:cliscript>"
    --injector "$<TARGET_FILE:mutation_injector>" --eon "$<TARGET_FILE:documented_eon>" --median
    "$<TARGET_FILE:documented_median>" --probe "$<TARGET_FILE:probe>"
)
set_tests_properties(mutation PROPERTIES LABELS mutation TIMEOUT 600)
