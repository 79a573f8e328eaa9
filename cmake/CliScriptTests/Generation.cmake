# Generates the files that ctest and the runner read. Each call has a directory, CliScriptTests.dir/<number>, with:
#   before.cmake, after.cmake  call CTestHooks.cmake before and after ctest reads the call's configured tests
#   settings.cmake             the variables that those hooks need
#   options                    the runner's options
#   labels                     with TEST_LIST, the labels that all configured tests have
# The top binary directory has CliScriptTests.dir/manifest, which describes all calls: see runner/cli/manifest.h.
# With a multi-config generator, the last four files have -<configuration> in their names, in lowercase.
#
# file(GENERATE) writes them all. It writes nothing if configuring fails, so they always match CTestTestfile.cmake.

# Returns the command that runs a script. The options are in a file, since CMake would otherwise evaluate their
# generator expressions for each test.
function(_cliscript_generate_call_files properties command_out)
  _cliscript_create_call_directory(directory)
  get_property(is_multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  set(variant "")
  if(is_multi_config)
    set(variant "-$<LOWER_CASE:$<CONFIG>>")
  endif()
  set(options_file "${directory}/options${variant}")
  set(manifest "${CMAKE_BINARY_DIR}/CliScriptTests.dir/manifest${variant}")

  _cliscript_quote(hooks "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/CTestHooks.cmake")
  _cliscript_quote(arguments "${directory}" "${is_multi_config}")
  _cliscript_escape_expressions("include(${hooks})\n_cliscript_begin_call(${arguments})\n" code)
  file(GENERATE OUTPUT "${directory}/before.cmake" CONTENT "${code}")
  file(GENERATE OUTPUT "${directory}/after.cmake" CONTENT "_cliscript_end_call(${arguments})\n")

  set(labels_file "")
  if(DEFINED arg_TEST_LIST)
    set(labels_file "${directory}/labels${variant}")
    _cliscript_quote(arguments "${labels_file}" "${tests}")
    cmake_language(EVAL CODE "cmake_language(DEFER CALL _cliscript_generate_shared_labels${arguments})")
  endif()

  set(
    variables
    labels_file
    runner_COMMAND
    options_file
    manifest
    properties
    programs_NOTICE
    suite_FIXTURE
  )
  _cliscript_format_assignments(code ${variables} CMAKE_BINARY_DIR CMAKE_CURRENT_BINARY_DIR CMAKE_CTEST_COMMAND)
  file(GENERATE OUTPUT "${directory}/settings${variant}.cmake" CONTENT "${code}")
  _cliscript_quote(attachments "--attachments=${directory}/attachments")
  _cliscript_get_runner_options(options)
  file(GENERATE OUTPUT "${options_file}" CONTENT "${attachments}${options}")
  _cliscript_add_call_to_manifest()
  _cliscript_add_call_to_build_targets("${options}")

  set(build_dependencies "")
  if(CMAKE_TEST_BUILD_DEPENDS)
    # test_prep/<name> builds the targets that the command references. This reference expands to nothing.
    string(REGEX MATCHALL "\\$<TARGET_FILE:[^$<>]+>" target_files "${options}")
    list(JOIN target_files "" target_files)
    set(build_dependencies "$<$<BOOL:${target_files}>:>")
  endif()
  set(${command_out} ${runner_COMMAND} "--options=${options_file}${build_dependencies}" PARENT_SCOPE)
endfunction()

# Writes the labels that all `tests` have to `path`. It runs at the end of the calling directory, so it sees
# those that the caller has set through TEST_LIST.
function(_cliscript_generate_shared_labels path tests)
  list(POP_FRONT tests first_test)
  get_property(shared_labels TEST "${first_test}" PROPERTY LABELS)
  foreach(test IN LISTS tests)
    get_property(labels TEST "${test}" PROPERTY LABELS)
    foreach(label IN LISTS shared_labels)
      if(NOT label IN_LIST labels)
        list(REMOVE_ITEM shared_labels "${label}")
      endif()
    endforeach()
  endforeach()
  file(GENERATE OUTPUT "${path}" CONTENT "${shared_labels}")
endfunction()

# Returns the call's directory, and makes ctest include before.cmake and after.cmake from it. ctest reads a
# directory's TEST_INCLUDE_FILES before its tests, and a subdirectory's after them.
function(_cliscript_create_call_directory out)
  set(subdirectory "${CMAKE_CURRENT_BINARY_DIR}/CliScriptTests.dir")
  _cliscript_require_representable("the build directory" "${CMAKE_CURRENT_BINARY_DIR}")
  get_property(call_count DIRECTORY PROPERTY _CLISCRIPT_CALL_COUNT)
  if(NOT call_count)
    add_subdirectory("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/subdirectory" "${subdirectory}" EXCLUDE_FROM_ALL)
    cmake_language(DEFER CALL _cliscript_finalize_directory)
  endif()
  math(EXPR call_count "${call_count} + 1")
  set_property(DIRECTORY PROPERTY _CLISCRIPT_CALL_COUNT ${call_count})
  set(${out} "${subdirectory}/${call_count}" PARENT_SCOPE)
endfunction()

# Runs at the end of each calling directory, since the caller may set TEST_INCLUDE_FILES or LABELS after the call.
function(_cliscript_finalize_directory)
  set(subdirectory "${CMAKE_CURRENT_BINARY_DIR}/CliScriptTests.dir")
  get_property(call_count DIRECTORY PROPERTY _CLISCRIPT_CALL_COUNT)
  foreach(number RANGE 1 ${call_count})
    set(directory "${subdirectory}/${number}")
    set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${directory}/before.cmake")
    set_property(DIRECTORY "${subdirectory}" APPEND PROPERTY TEST_INCLUDE_FILES "${directory}/after.cmake")
  endforeach()
  # The tests of new scripts are added in the subdirectory, and `ctest -L` must select them too.
  get_property(labels DIRECTORY PROPERTY LABELS)
  list(APPEND labels ${CMAKE_DIRECTORY_LABELS})
  if(NOT labels STREQUAL "")
    set_property(DIRECTORY "${subdirectory}" PROPERTY LABELS "${labels}")
  endif()
endfunction()

# Appends a record to the manifest, from the caller's directory, options_file, tests, scripts and search_*.
function(_cliscript_add_call_to_manifest)
  set(record "prefix\t${search_PREFIX}\nsuffix\t${search_SUFFIX}\n")
  string(APPEND record "directories\t${search_DIRECTORIES}\nexplicit_scripts\t${search_SCRIPTS}\n")
  string(APPEND record "tests\t${tests}\nscripts\t${scripts}\n")
  list(TRANSFORM search_EXCLUDED_NAMES PREPEND "excluded_name\t")
  list(TRANSFORM search_EXCLUDED_PATHS PREPEND "excluded_path\t")
  foreach(encoded IN LISTS search_EXCLUDED_NAMES search_EXCLUDED_PATHS)
    _cliscript_decode("${encoded}" line)
    string(APPEND record "${line}\n")
  endforeach()
  _cliscript_escape_expressions("${record}" record)

  get_property(has_calls GLOBAL PROPERTY _CLISCRIPT_MANIFEST SET)
  if(NOT has_calls)
    set_property(GLOBAL PROPERTY _CLISCRIPT_MANIFEST_PATH "${manifest}")
    # Deferring twice puts the call after those that the project defers, which may add tests.
    cmake_language(
      DEFER DIRECTORY "${CMAKE_SOURCE_DIR}"
      CALL cmake_language
      DEFER
      CALL _cliscript_generate_manifest
    )
  endif()
  set(header "call\t${directory}\noptions\t${options_file}\n")
  set_property(GLOBAL APPEND_STRING PROPERTY _CLISCRIPT_MANIFEST "${header}${record}")
endfunction()

# Runs at the end of the top directory, when the names of all tests are known.
function(_cliscript_generate_manifest)
  get_property(path GLOBAL PROPERTY _CLISCRIPT_MANIFEST_PATH)
  get_property(calls GLOBAL PROPERTY _CLISCRIPT_MANIFEST)
  _cliscript_list_test_names(names)
  _cliscript_escape_expressions("${names}" names)
  file(GENERATE OUTPUT "${path}" CONTENT "${calls}\n${names}")
endfunction()

# Returns a line for each add_test() of the project, or an empty string if a source directory was added twice.
# SUBDIRECTORIES identifies only the first instance of such a directory, so CTestHooks.cmake then asks ctest.
function(_cliscript_list_test_names out)
  set(pending "${CMAKE_SOURCE_DIR}")
  set(names "")
  while(NOT pending STREQUAL "")
    list(POP_BACK pending directory)
    if(DEFINED "visited ${directory}")
      set(names "")
      break()
    endif()
    set("visited ${directory}" TRUE)
    get_property(tests DIRECTORY "${directory}" PROPERTY TESTS)
    get_property(subdirectories DIRECTORY "${directory}" PROPERTY SUBDIRECTORIES)
    list(APPEND pending ${subdirectories})
    list(REMOVE_ITEM pending "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/subdirectory")
    if(NOT "${tests}" STREQUAL "")
      string(APPEND names "${tests};")
    endif()
  endwhile()
  string(REPLACE ";" "\n" ${out} "${names}")
  return(PROPAGATE ${out})
endfunction()

# Returns CMake code that sets each variable in ARGN to its current value.
function(_cliscript_format_assignments out)
  set(code "")
  foreach(variable IN LISTS ARGN)
    _cliscript_quote(value "${${variable}}")
    string(APPEND code "set(${variable}${value})\n")
  endforeach()
  set(${out} "${code}" PARENT_SCOPE)
endfunction()
