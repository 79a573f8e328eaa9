# Converts the arguments that apply to every script of a call into the runner's options and ctest's properties.

# Returns the runner's options, as CMake code. Of two that set one variable, the later takes precedence.
function(_cliscript_get_runner_options out)
  set(options ${programs_OPTIONS} --skip-code=77)
  if(CMAKE_CROSSCOMPILING AND NOT runner_IS_EMULATED)
    list(APPEND options "--platform=${CMAKE_SYSTEM_NAME}/${CMAKE_SYSTEM_PROCESSOR}")
    # The usual emulators do not start without their own settings.
    list(APPEND options "--env=$<IF:$<BOOL:${WIN32}>,WINEPREFIX,QEMU_LD_PREFIX>")
  endif()

  foreach(name IN LISTS arg_PASS_ENVIRONMENT)
    if(name MATCHES "=|^%00$")
      _cliscript_reject("${name}" "is not a variable's name, which PASS_ENVIRONMENT takes")
    endif()
  endforeach()
  foreach(assignment IN LISTS arg_ENVIRONMENT)
    _cliscript_split_assignment(ENVIRONMENT "${assignment}" name value)
  endforeach()
  _cliscript_add_options(--env= ${arg_PASS_ENVIRONMENT} ${arg_ENVIRONMENT})
  # The runner passes on only the variables that its options name, and hides one that a property sets.
  _cliscript_add_options(--test-env= ${arg_PROPERTY_ENVIRONMENT} ${arg_PROPERTY_ENVIRONMENT_MODIFICATION})

  foreach(condition IN LISTS arg_CONDITIONS)
    _cliscript_split_assignment(CONDITIONS "${condition}" name value)
    if(NOT value MATCHES "\\$<")
      string(REPLACE ">" "$<ANGLE-R>" value "${value}")
      string(REPLACE "," "$<COMMA>" value "${value}")
    endif()
    list(APPEND options "--cond=${name}=$<BOOL:${value}>")
  endforeach()

  if(DEFINED arg_LAUNCHER)
    list(POP_FRONT arg_LAUNCHER launcher)
    set(type "")
    if(TARGET "${launcher}")
      get_target_property(type ${launcher} TYPE)
    endif()
    if(type STREQUAL "EXECUTABLE")
      set(launcher "$<TARGET_FILE:${launcher}>")
    elseif(launcher MATCHES "/")
      _cliscript_make_absolute(launcher)
    endif()
    _cliscript_add_options(--launcher= ${launcher} ${arg_LAUNCHER})
  endif()

  if(DEFINED arg_DIALECT AND NOT arg_DIALECT MATCHES "^(testscript|go)$")
    _cliscript_reject("${arg_DIALECT}" "is not a DIALECT: use testscript or go")
  endif()
  foreach(
    keyword
    IN
    ITEMS DIALECT TIMEOUT SETUP TEARDOWN COMMANDS
  )
    string(TOLOWER "--${keyword}=" flag)
    _cliscript_add_options(${flag} ${arg_${keyword}})
  endforeach()
  _cliscript_add_options("" ${arg_EXTRA_ARGS})
  _cliscript_quote_encoded(code "${options}")
  set(${out} "${code}" PARENT_SCOPE)
endfunction()

# Adds each further argument, prefixed with `flag`, to the caller's `options`.
function(_cliscript_add_options flag)
  foreach(value IN LISTS ARGN)
    if(value MATCHES "^\\$<.*>$")
      # An option cannot be dropped once its value has expanded to nothing, so an idempotent one is repeated.
      list(APPEND options "$<IF:$<STREQUAL:$<1:${value}>,>,--skip-code=77,${flag}>${value}")
    else()
      list(APPEND options "${flag}${value}")
    endif()
  endforeach()
  set(options "${options}" PARENT_SCOPE)
endfunction()

# Returns the properties that all tests of the call share, as CMake code for name and value pairs.
function(_cliscript_get_test_properties out)
  set(properties SKIP_RETURN_CODE 77)
  if(NOT programs_NOTICE STREQUAL "")
    list(APPEND properties DISABLED "$<BOOL:${programs_NOTICE}>")
    list(APPEND arg_LABELS "$<$<BOOL:${programs_NOTICE}>:no-emulator>")
  endif()
  if(DEFINED arg_TIMEOUT)
    if(NOT arg_TIMEOUT MATCHES "^[0-9]*\\.?[0-9]*$" OR NOT arg_TIMEOUT GREATER 0)
      _cliscript_reject("${arg_TIMEOUT}" "is not a number of seconds above zero, which TIMEOUT takes")
    endif()
    # Rounds up, and adds ten seconds for the teardown, as runner/cli/ctest_listing.cpp does.
    string(REGEX REPLACE "\\.0*[1-9].*" "+1" rounded "0${arg_TIMEOUT}")
    string(REGEX REPLACE "\\..*" "" rounded "${rounded}")
    math(EXPR seconds "${rounded} + 10")
    list(APPEND properties TIMEOUT ${seconds})
  endif()

  # The user's properties come last and take precedence, except for lists, which are concatenated.
  list(APPEND properties ${arg_PROPERTIES})
  _cliscript_add_list_property(LABELS ${arg_LABELS})
  _cliscript_add_list_property(ENVIRONMENT)
  _cliscript_add_list_property(ENVIRONMENT_MODIFICATION)
  _cliscript_quote_encoded(code "${properties}")
  set(${out} "${code}" PARENT_SCOPE)
endfunction()

# Adds a list to the caller's `properties`: one item for each further argument, and then the user's own.
function(_cliscript_add_list_property name)
  foreach(value IN LISTS ARGN)
    string(REGEX MATCHALL "%5B" opening "${value}")
    string(REGEX MATCHALL "%5D" closing "${value}")
    string(REPLACE "%5D" "%5B" closing "${closing}")
    if(NOT opening STREQUAL closing OR value MATCHES "%5C$")
      _cliscript_reject("${value}" "in ${name} has an unbalanced bracket or a final backslash, which a test property cannot represent")
    endif()
  endforeach()
  string(REPLACE "%3B" "%5C%3B" items "${ARGN}")
  list(APPEND items ${arg_PROPERTY_${name}})
  list(JOIN items "%3B" value)
  if(NOT value STREQUAL "")
    set(properties ${properties} ${name} "${value}" PARENT_SCOPE)
  endif()
endfunction()
