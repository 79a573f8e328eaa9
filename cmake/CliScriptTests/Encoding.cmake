# Passes the user's text through CMake lists and into generated code and messages, unchanged.
#
# An encoded value is never empty and has none of the characters that are special in a list.
# Encoded text may be joined with other text before it is decoded.

function(_cliscript_encode value out)
  string(REPLACE "%" "%25" value "${value}")
  string(REPLACE ";" "%3B" value "${value}")
  string(REPLACE "[" "%5B" value "${value}")
  string(REPLACE "]" "%5D" value "${value}")
  string(REPLACE "\\" "%5C" value "${value}")
  if(value STREQUAL "")
    set(value "%00")
  endif()
  set(${out} "${value}" PARENT_SCOPE)
endfunction()

function(_cliscript_decode value out)
  string(REPLACE "%00" "" value "${value}")
  string(REPLACE "%3B" ";" value "${value}")
  string(REPLACE "%5B" "[" value "${value}")
  string(REPLACE "%5D" "]" value "${value}")
  string(REPLACE "%5C" "\\" value "${value}")
  string(REPLACE "%25" "%" value "${value}")
  set(${out} "${value}" PARENT_SCOPE)
endfunction()

# Returns CMake code with one bracket argument for each further argument, which is exactly that text.
function(_cliscript_quote out)
  set(code "")
  math(EXPR last "${ARGC} - 1")
  foreach(index RANGE 1 ${last})
    # The fence is long from the start, since a generator expression in the text may expand to brackets.
    set(fence "========")
    while(ARGV${index} MATCHES "]${fence}")
      string(APPEND fence "=")
    endwhile()
    string(APPEND code " [${fence}[\n${ARGV${index}}]${fence}]")
  endforeach()
  set(${out} "${code}" PARENT_SCOPE)
endfunction()

# Returns CMake code with one bracket argument for each item of the encoded list `values`.
function(_cliscript_quote_encoded out values)
  set(code "")
  foreach(value IN LISTS values)
    _cliscript_decode("${value}" text)
    _cliscript_quote(argument "${text}")
    string(APPEND code "${argument}")
  endforeach()
  set(${out} "${code}" PARENT_SCOPE)
endfunction()

# Escapes `text` so that file(GENERATE) writes it verbatim.
function(_cliscript_escape_expressions text out)
  string(REPLACE "$<" "$<1:$><" ${out} "${text}")
  return(PROPAGATE ${out})
endfunction()

# Returns a glob that matches exactly `path`.
function(_cliscript_escape_glob path out)
  string(REGEX REPLACE "[[*?]" "[\\0]" ${out} "${path}")
  return(PROPAGATE ${out})
endfunction()

# Returns the syntax in `text` that would split or corrupt a test's name or path, or an empty string.
function(_cliscript_find_unsupported_syntax text out)
  set(unpaired "${text}")
  while(unpaired MATCHES "\\[[^][/]*]")
    string(REGEX REPLACE "\\[[^][/]*]" "_" unpaired "${unpaired}")
  endwhile()
  set(syntax "")
  if(text MATCHES "[;\"\\]|\\$[{<]")
    set(syntax "${CMAKE_MATCH_0}")
  elseif(text MATCHES "[\t\r\n]")
    set(syntax "tab or line break")
  elseif(unpaired MATCHES "[][]")
    set(syntax "unbalanced bracket")
  endif()
  set(${out} "${syntax}" PARENT_SCOPE)
endfunction()

# Stops cmake or ctest. The indent keeps CMake from wrapping the message in the middle of a path.
function(_cliscript_fail reason)
  string(REPLACE "\n" "\n " reason "${reason}")
  message(FATAL_ERROR " add_cli_script_tests: ${reason}")
endfunction()
