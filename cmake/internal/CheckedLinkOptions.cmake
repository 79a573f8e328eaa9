include_guard(GLOBAL)
include(CheckCXXSourceCompiles)
include(CMakePushCheckState)

# cliscript_add_supported_link_options(TARGET OPTIONS option... [LIBRARIES library...] [RESULT variable])
#
# Gives TARGET the link options if a small C++ program links with all of them, and with the LIBRARIES.
function(cliscript_add_supported_link_options target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" RESULT "OPTIONS;LIBRARIES")
  cmake_reset_check_state()
  set(CMAKE_REQUIRED_QUIET ON)
  set(CMAKE_REQUIRED_LINK_OPTIONS ${arg_OPTIONS})
  set(CMAKE_REQUIRED_LIBRARIES ${arg_LIBRARIES})
  # A toolchain file may have disabled the link step of checks.
  set(CMAKE_TRY_COMPILE_TARGET_TYPE EXECUTABLE)

  # The result is cached, so its variable is named after the inputs of the check.
  string(MD5 input_hash "${arg_OPTIONS} ${arg_LIBRARIES} ${CMAKE_CXX_FLAGS} ${CMAKE_EXE_LINKER_FLAGS}")
  set(is_supported CLISCRIPT_LINKS_${input_hash})
  # An empty program would not show that a static libc++ lacks libc++abi.
  check_cxx_source_compiles(
    "#include <stdexcept>
    int main(int argc, char** argv) { return *std::runtime_error(argv[argc - 1]).what(); }"
    ${is_supported}
  )

  if(${is_supported})
    target_link_options(${target} PRIVATE ${arg_OPTIONS})
  endif()
  if(arg_RESULT)
    set(${arg_RESULT} "${${is_supported}}" PARENT_SCOPE)
  endif()
endfunction()
