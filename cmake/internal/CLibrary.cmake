# The runner's C libraries. A system has no CMake package for them, or one that names only the shared library.

include("${CMAKE_CURRENT_LIST_DIR}/Fetch.cmake")

# Sets `variable` to the values of the macros in `header` whose names match `macro_pattern`, joined by dots.
function(cliscript_read_header_version variable header macro_pattern)
  file(STRINGS "${header}" definitions REGEX "^#define ${macro_pattern} ")
  list(TRANSFORM definitions REPLACE "^#define [^ ]+ +\"?([0-9.]+).*" "\\1")
  list(JOIN definitions . ${variable})
  return(PROPAGATE ${variable})
endfunction()

# cliscript_add_c_library(NAME PACKAGE package HEADER file VERSION_MACROS regex MINIMUM_VERSION version
#                         LIBRARY_NAMES static shared... [STATIC_DEFINITION macro] URL url SHA256 hash)
#
# Adds the target cliscript_<NAME>. It links the system's library, which is appended to cliscript_system_libraries.
# If that is missing or too old, or the user gave a source directory, it links cliscript_built_<NAME>. The caller must
# then build that target from ${<NAME>_source}, because a function cannot enable the C language.
function(cliscript_add_c_library name)
  set(
    keywords
    PACKAGE
    HEADER
    VERSION_MACROS
    MINIMUM_VERSION
    STATIC_DEFINITION
    URL
    SHA256
  )
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "${keywords}" LIBRARY_NAMES)
  string(TOUPPER CLISCRIPT_${name} prefix)
  add_library(cliscript_${name} INTERFACE)

  set(version 0)
  cliscript_get_given_source(given_source ${arg_PACKAGE})
  if(NOT given_source)
    find_path(${prefix}_INCLUDE_DIR ${arg_HEADER})
    find_library(${prefix}_LIBRARY NAMES ${arg_LIBRARY_NAMES} NAMES_PER_DIR)
    mark_as_advanced(${prefix}_INCLUDE_DIR ${prefix}_LIBRARY)
    if(${prefix}_INCLUDE_DIR AND ${prefix}_LIBRARY)
      cliscript_read_header_version(version "${${prefix}_INCLUDE_DIR}/${arg_HEADER}" "${arg_VERSION_MACROS}")
    endif()
  endif()

  set(${name}_source "")
  if(version VERSION_GREATER_EQUAL arg_MINIMUM_VERSION)
    target_link_libraries(cliscript_${name} INTERFACE "${${prefix}_LIBRARY}")
    target_include_directories(cliscript_${name} SYSTEM INTERFACE "${${prefix}_INCLUDE_DIR}")
    # MinGW's import libraries end in .dll.a.
    if(${prefix}_LIBRARY MATCHES "(/[^/.]+\\.a|static\\.lib)$")
      target_compile_definitions(cliscript_${name} INTERFACE ${arg_STATIC_DEFINITION})
    endif()
    list(APPEND cliscript_system_libraries "${${prefix}_LIBRARY}")
  else()
    cliscript_fetch(${name}_source ${arg_PACKAGE} ${arg_URL} ${arg_SHA256})
    target_link_libraries(cliscript_${name} INTERFACE cliscript_built_${name})
  endif()
  return(PROPAGATE ${name}_source cliscript_system_libraries)
endfunction()
