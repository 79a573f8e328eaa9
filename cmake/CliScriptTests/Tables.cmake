# Runs in ctest, and expands the one configured test of a table into a test for each of its cases.
#
# ctest cannot remove or rename a test. So, once there is a table, add_test() and set_tests_properties() are
# replaced by functions that repeat a call about a table for each case, and pass any other call on unchanged.

# `cases` is CMake code, with one argument for each case's name. `glob_hash` is empty if no glob has a variable.
function(
  _cliscript_declare_table
  test
  prefix
  suffix
  cases
  glob_hash
)
  _cliscript_quote(prefix "${prefix}")
  _cliscript_quote(suffix "${suffix}")
  set(loop "foreach(case IN ITEMS ${cases})\nstring(CONCAT test ${prefix} \"\${case}\" ${suffix})\n")
  set_property(GLOBAL PROPERTY "_CLISCRIPT_TABLE ${test}" "${loop}")
  set_property(GLOBAL PROPERTY "_CLISCRIPT_GLOB_HASH ${test}" "${glob_hash}")
  # CMake keeps only the last command that was replaced, under its name with an underscore.
  if(COMMAND _add_test OR COMMAND _set_tests_properties)
    return()
  endif()

  function(add_test test)
    set(case_options [["--case=${case}"]])
    get_property(glob_hash GLOBAL PROPERTY "_CLISCRIPT_GLOB_HASH ${test}")
    if(NOT "${glob_hash}" STREQUAL "")
      string(PREPEND case_options "--glob-hash=${glob_hash} ")
    endif()
    _cliscript_get_forwarding_code(_add_test ${ARGC} "${case_options}" code)
    cmake_language(EVAL CODE "${code}")
  endfunction()

  function(set_tests_properties test)
    if("${ARGV}" MATCHES ";DEPENDS;")
      foreach(index RANGE 3 ${ARGC})
        math(EXPR name_index "${index} - 1")
        if(ARGV${name_index} STREQUAL "DEPENDS")
          _cliscript_add_case_dependencies(ARGV${index})
        endif()
      endforeach()
    endif()
    _cliscript_get_forwarding_code(_set_tests_properties ${ARGC} "" code)
    cmake_language(EVAL CODE "${code}")
  endfunction()
endfunction()

# Returns code that calls `command` with the caller's `argument_count` arguments. Each is referenced separately,
# since ${ARGV} would split some and drop others. If the caller's `test` is a table, the code repeats the call
# for each case, with `extra_code` appended to the arguments.
function(_cliscript_get_forwarding_code command argument_count extra_code out)
  get_property(arguments GLOBAL PROPERTY _CLISCRIPT_ARGUMENTS_${argument_count})
  if(NOT arguments)
    set(arguments [["${test}"]])
    math(EXPR last "${argument_count} - 1")
    foreach(index RANGE 1 ${last})
      string(APPEND arguments " \"\${ARGV${index}}\"")
    endforeach()
    set_property(GLOBAL PROPERTY _CLISCRIPT_ARGUMENTS_${argument_count} "${arguments}")
  endif()
  get_property(loop GLOBAL PROPERTY "_CLISCRIPT_TABLE ${test}")
  if(loop)
    set(${out} "${loop}${command}(${arguments} ${extra_code})\nendforeach()" PARENT_SCOPE)
  else()
    set(${out} "${command}(${arguments})" PARENT_SCOPE)
  endif()
endfunction()

# Adds the cases of each table in a list of tests to that list.
function(_cliscript_add_case_dependencies list_name)
  set(tests "${${list_name}}")
  foreach(dependency IN LISTS ${list_name})
    get_property(loop GLOBAL PROPERTY "_CLISCRIPT_TABLE ${dependency}")
    if(loop)
      cmake_language(EVAL CODE "${loop}list(APPEND tests \"\${test}\")\nendforeach()")
    endif()
  endforeach()
  set(${list_name} "${tests}" PARENT_SCOPE)
endfunction()
