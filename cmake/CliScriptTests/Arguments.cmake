# Parses and validates the encoded arguments of add_cli_script_tests().

# Turns the caller's `arguments` into arg_TARGETS and arg_<KEYWORD>. arg_PROPERTIES gets name and value pairs,
# except that the values of the three list properties are listed in arg_PROPERTY_<name>.
macro(_cliscript_parse_arguments)
  set(single_value_keywords "TEST_PREFIX;TEST_SUFFIX;TEST_LIST;TIMEOUT;SETUP;TEARDOWN;COMMANDS;DIALECT")
  list(APPEND single_value_keywords SUITE_SETUP SUITE_TEARDOWN)
  set(
    multi_value_keywords
    "DIRECTORY;SCRIPTS;EXCLUDE;PROGRAMS;LABELS;ENVIRONMENT;PASS_ENVIRONMENT;CONDITIONS"
  )
  list(APPEND multi_value_keywords LAUNCHER EXTRA_ARGS WRITABLE_DIRECTORIES)
  foreach(name IN ITEMS PROPERTIES PROPERTY_LABELS PROPERTY_ENVIRONMENT PROPERTY_ENVIRONMENT_MODIFICATION)
    set(arg_${name} "")
  endforeach()

  # The pairs after PROPERTIES end at any keyword that is not also the name of a property.
  set(terminators UNCONFINED ${single_value_keywords} ${multi_value_keywords})
  list(REMOVE_ITEM terminators LABELS TIMEOUT ENVIRONMENT)
  set(in_properties FALSE)
  set(other_arguments "")
  while(NOT arguments STREQUAL "")
    list(POP_FRONT arguments word)
    if(word STREQUAL "PROPERTIES")
      set(in_properties TRUE)
    elseif(NOT in_properties OR word IN_LIST terminators)
      set(in_properties FALSE)
      list(APPEND other_arguments "${word}")
    elseif(NOT word MATCHES "^[A-Z_][^=]*$")
      _cliscript_reject("${word}" "is not a property's name. After PROPERTIES, each name is in capitals and takes one value: quote a list, or move the keyword before PROPERTIES")
    elseif(arguments STREQUAL "")
      _cliscript_reject("${word}" "is a property with no value")
    elseif(DEFINED arg_PROPERTY_${word})
      list(POP_FRONT arguments value)
      list(APPEND arg_PROPERTY_${word} "${value}")
    else()
      list(POP_FRONT arguments value)
      list(APPEND arg_PROPERTIES "${word}" "${value}")
    endif()
  endwhile()

  cmake_parse_arguments(
    arg
    UNCONFINED
    "${single_value_keywords}"
    "${multi_value_keywords}"
    ${other_arguments}
  )
  set(arg_TARGETS "${arg_UNPARSED_ARGUMENTS}")
  # The other lists may be empty, since they often come from a variable.
  foreach(keyword IN LISTS single_value_keywords ITEMS DIRECTORY)
    if(keyword IN_LIST arg_KEYWORDS_MISSING_VALUES)
      _cliscript_fail("${keyword} needs a value")
    endif()
  endforeach()
  if(NOT "DIRECTORY" IN_LIST other_arguments AND NOT "SCRIPTS" IN_LIST other_arguments)
    set(arg_DIRECTORY testdata/script)
  endif()
endmacro()

# An open `$<` would consume the arguments that follow it in the generated files.
function(_cliscript_require_closed_expressions argument)
  string(REGEX MATCHALL "\\$<|>" delimiters "${argument}")
  while(delimiters MATCHES "\\$<;+>")
    string(REGEX REPLACE "\\$<;+>" "" delimiters "${delimiters}")
  endwhile()
  if("$<" IN_LIST delimiters)
    _cliscript_reject("${argument}" "opens a generator expression that is not closed. Quote one that contains a semicolon, and write a plain $< as $<1:$><")
  endif()
endfunction()

function(_cliscript_require_representable description text)
  _cliscript_find_unsupported_syntax("${text}" syntax)
  if(NOT syntax STREQUAL "")
    _cliscript_fail("CMake cannot represent the ${syntax} in ${description} \"${text}\"; rename it")
  endif()
endfunction()

# Splits an encoded <name>=<value> that was given to `keyword`. Both halves stay encoded.
function(_cliscript_split_assignment keyword assignment name_out value_out)
  if(NOT assignment MATCHES "^([^=]+)=(.*)$")
    _cliscript_reject("${assignment}" "is not of the form <name>=<value>, which ${keyword} takes")
  endif()
  set(${name_out} "${CMAKE_MATCH_1}" PARENT_SCOPE)
  set(${value_out} "${CMAKE_MATCH_2}" PARENT_SCOPE)
endfunction()

# Rejects an encoded value. A misspelt keyword is parsed as a value of the keyword before it.
function(_cliscript_reject value reason)
  _cliscript_decode("${value}" text)
  if(text MATCHES "^[A-Z][A-Z_]+$")
    _cliscript_fail("unknown keyword \"${text}\"; as a value, it ${reason}")
  endif()
  _cliscript_fail("\"${text}\" ${reason}")
endfunction()
