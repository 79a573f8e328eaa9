include_guard(GLOBAL)
include(FetchContent)

# Sets `variable` to the source directory that the user gave for the library `name`, or to an empty string.
function(cliscript_get_given_source variable name)
  string(TOUPPER ${name} upper_name)
  set(${variable} "${FETCHCONTENT_SOURCE_DIR_${upper_name}}" PARENT_SCOPE)
  if(FETCHCONTENT_SOURCE_DIR_CLISCRIPT_${upper_name})
    set(${variable} "${FETCHCONTENT_SOURCE_DIR_CLISCRIPT_${upper_name}}" PARENT_SCOPE)
  endif()
endfunction()

# Sets `variable` to a directory with the source of the library `name`: the one that the user gave as
# FETCHCONTENT_SOURCE_DIR_<NAME>, or else a download.
#
# A parent project may fetch the same library. So the download has a prefixed name, and the library's
# CMakeLists.txt, with its targets, options and install rules, is never read.
function(cliscript_fetch variable name url sha256)
  string(TOUPPER ${name} upper_name)
  cliscript_get_given_source(given_source ${name})
  if(given_source)
    set(FETCHCONTENT_SOURCE_DIR_CLISCRIPT_${upper_name} "${given_source}")
  endif()
  FetchContent_Declare(cliscript_${name} URL ${url} URL_HASH SHA256=${sha256} SOURCE_SUBDIR no-such-directory)
  FetchContent_MakeAvailable(cliscript_${name})
  set(${variable} "${cliscript_${name}_SOURCE_DIR}" PARENT_SCOPE)
  # Licenses.cmake reads this.
  set_property(GLOBAL PROPERTY cliscript_${name}_source "${cliscript_${name}_SOURCE_DIR}")
endfunction()

# find_package(), unless the user has named a source directory for the library.
macro(cliscript_find_unless_source_given name)
  cliscript_get_given_source(given_source ${name})
  set(${name}_FOUND FALSE)
  if(NOT given_source)
    find_package(${name} ${ARGN} QUIET)
  endif()
endmacro()
