# Determines the runner's command, and its options for the programs under test.
#
# Targets' properties are read by generator expressions: they may be set after the call, or per configuration.

# Sets runner_COMMAND to the command that starts the runner. runner_IS_EMULATED is true if the runner was
# itself built for the target system, where it starts programs directly.
function(_cliscript_describe_runner)
  if(NOT TARGET CliScriptTests::cliscript)
    _cliscript_fail("the runner CliScriptTests::cliscript is not defined; use find_package(CliScriptTests)")
  endif()
  set(emulator "")
  set(runner_IS_EMULATED FALSE PARENT_SCOPE)
  get_target_property(imported CliScriptTests::cliscript IMPORTED)
  if(NOT imported)
    get_target_property(runner CliScriptTests::cliscript NAME)
    # add_test() does not build its command, and the runner's directory may have EXCLUDE_FROM_ALL.
    set_property(TARGET ${runner} PROPERTY EXCLUDE_FROM_ALL FALSE)
    if(CMAKE_CROSSCOMPILING)
      set(runner_IS_EMULATED TRUE PARENT_SCOPE)
      get_property(emulator TARGET ${runner} PROPERTY CROSSCOMPILING_EMULATOR)
    endif()
  endif()
  # Naming the file, not the target, keeps CMAKE_TEST_LAUNCHER from wrapping the runner.
  set(runner_COMMAND ${emulator} "$<TARGET_FILE:CliScriptTests::cliscript>" PARENT_SCOPE)
endfunction()

# Sets these in the caller, for arg_TARGETS and arg_PROGRAMS. All but the last are encoded.
#   programs_PATHS    <name>=<path> for each one
#   programs_OPTIONS  the runner's options for them
#   programs_NOTICE   a generator expression with a line for each one that cannot run here
function(_cliscript_describe_programs)
  foreach(result IN ITEMS PATHS OPTIONS NOTICE)
    set(programs_${result} "")
  endforeach()
  list(REMOVE_DUPLICATES arg_TARGETS)
  foreach(target IN LISTS arg_TARGETS)
    _cliscript_add_target("${target}")
  endforeach()
  list(APPEND programs_PATHS ${arg_PROGRAMS})
  if(programs_PATHS STREQUAL "")
    _cliscript_fail("no program to test: name an executable target first, or give PROGRAMS")
  endif()

  set(variables "")
  foreach(program IN LISTS programs_PATHS)
    _cliscript_split_assignment(PROGRAMS "${program}" name path)
    if(path MATCHES "^$|(^|-)NOTFOUND$")
      _cliscript_reject("${program}" "in PROGRAMS has no path: the program was not found")
    endif()
    _cliscript_make_absolute(path)
    _cliscript_decode("${name}" text)
    string(TOUPPER "${text}_EXE" variable)
    string(REGEX REPLACE "[^A-Z0-9]" "_" variable "${variable}")
    if(variable IN_LIST variables)
      _cliscript_fail("two programs, one of them \"${text}\", would share the variable ${variable}; give one another name in PROGRAMS")
    endif()
    list(APPEND variables "${variable}")
    # The path is an option, because any test property could be replaced after the call.
    list(APPEND programs_OPTIONS "--program=${name}=${path}")
    if(path MATCHES "^\\$<TARGET_FILE:([^$<>]+)>$")
      _cliscript_add_aliases("${name}" "${CMAKE_MATCH_1}")
    endif()
  endforeach()
  return(PROPAGATE programs_PATHS programs_OPTIONS programs_NOTICE)
endfunction()

# Adds each name of `target` to the caller's programs_OPTIONS, as an alias of the program `name`. A name that is
# missing here would be looked up on PATH, and could run an installed copy.
function(_cliscript_add_aliases name target)
  set(prefix "$<TARGET_FILE_PREFIX:${target}>")
  set(suffix "$<TARGET_FILE_SUFFIX:${target}>")
  set(file_name "$<TARGET_FILE_NAME:${target}>")
  set(has_exe_suffix "$<STREQUAL:$<PATH:GET_EXTENSION,LAST_ONLY,${file_name}>,.exe>")
  set(aliases "${file_name}" "$<${has_exe_suffix}:$<PATH:REMOVE_EXTENSION,LAST_ONLY,${file_name}>>")
  list(APPEND aliases "$<TARGET_GENEX_EVAL:${target},$<TARGET_PROPERTY:${target},OUTPUT_NAME>>")
  # Scripts are shared by all configurations, so they may omit a postfix such as DEBUG_POSTFIX. With a VERSION
  # property, the name that ends with `suffix` is a link to `file_name`.
  foreach(postfix_option IN ITEMS INCLUDE EXCLUDE)
    set(base_name "$<TARGET_FILE_BASE_NAME:${target},POSTFIX:${postfix_option}>")
    foreach(stem IN ITEMS "${base_name}" "${prefix}${base_name}")
      list(APPEND aliases "${stem}" "${stem}${suffix}")
    endforeach()
  endforeach()
  list(TRANSFORM aliases REPLACE ".+" "--alias=${name}=$<PATH:GET_FILENAME,\\0>")
  list(APPEND programs_OPTIONS ${aliases})
  return(PROPAGATE programs_OPTIONS)
endfunction()

# Adds a target to the caller's programs_PATHS, programs_OPTIONS and programs_NOTICE.
function(_cliscript_add_target target)
  if(NOT TARGET "${target}")
    _cliscript_reject("${target}" "is not a target; put a program that is not a target in PROGRAMS")
  endif()
  get_target_property(type ${target} TYPE)
  if(NOT type STREQUAL "EXECUTABLE")
    _cliscript_fail("the target \"${target}\" is not an executable: its type is ${type}")
  endif()
  # The NAME of an alias is that of the aliased target.
  get_target_property(real_name ${target} NAME)
  string(REGEX REPLACE "^.*::" "" real_name "${real_name}")
  string(REGEX REPLACE "^.*::" "" name "${target}")
  set(emulator "$<TARGET_PROPERTY:${target},CROSSCOMPILING_EMULATOR>")
  set(wrapper "$<TARGET_PROPERTY:${target},TEST_LAUNCHER>")
  if(NOT runner_IS_EMULATED)
    string(APPEND wrapper "%3B${emulator}")
  endif()
  list(APPEND programs_PATHS "${name}=$<TARGET_FILE:${target}>")
  list(APPEND programs_OPTIONS "--wrap=${name}=$<TARGET_GENEX_EVAL:${target},${wrapper}>")
  list(APPEND programs_OPTIONS "--alias=${name}=${real_name}")

  # An imported program is assumed to run on the host.
  get_target_property(imported ${target} IMPORTED)
  if(NOT imported)
    if(WIN32 OR CYGWIN)
      list(APPEND programs_OPTIONS "--dll=$<TARGET_RUNTIME_DLLS:${target}>")
    endif()
    if(CMAKE_CROSSCOMPILING)
      set(reason "it is cross-compiled and has no emulator (CROSSCOMPILING_EMULATOR)")
      set(line "CliScriptTests: the tests of ${target} are disabled: ${reason}")
      string(APPEND programs_NOTICE "$<$<NOT:$<BOOL:${emulator}>>:${line}\n>")
      get_target_property(current_emulator ${target} CROSSCOMPILING_EMULATOR)
      if(NOT current_emulator)
        message(STATUS "${line}")
      endif()
    endif()
  endif()
  return(PROPAGATE programs_PATHS programs_OPTIONS programs_NOTICE)
endfunction()

# Makes the encoded path in `variable` absolute, unless it starts with a generator expression.
function(_cliscript_make_absolute variable)
  if(NOT "${${variable}}" MATCHES "^\\$<" AND NOT IS_ABSOLUTE "${${variable}}")
    _cliscript_encode("${CMAKE_CURRENT_SOURCE_DIR}" base)
    set(${variable} "${base}/${${variable}}" PARENT_SCOPE)
  endif()
endfunction()
