# The runner starts once for each test, and again in front of each program that a child finds by name. Loading
# shared libraries would be much of that time.

include("${CMAKE_CURRENT_LIST_DIR}/CheckedLinkOptions.cmake")

# Only the code for Linux finds valgrind's log, from which a static runner must clear false reports.
include(CMakeDependentOption)
cmake_dependent_option(
  CLISCRIPT_STATIC
  "Link the runner fully statically if the toolchain can"
  ON
  "CMAKE_SYSTEM_NAME STREQUAL Linux;NOT CLISCRIPT_POSIX_ONLY"
  OFF
)

if(NOT MSVC)
  add_compile_options(-ffunction-sections -fdata-sections)
endif()

# Sets `variable` to whether any configuration of this directory is built with a sanitizer.
function(cliscript_detect_sanitizer variable)
  set(flags "${CMAKE_C_FLAGS} ${CMAKE_CXX_FLAGS} ${CMAKE_EXE_LINKER_FLAGS}")
  string(TOUPPER "${CMAKE_BUILD_TYPE};${CMAKE_CONFIGURATION_TYPES}" configurations)
  foreach(name IN LISTS configurations)
    string(
      APPEND flags
      " ${CMAKE_C_FLAGS_${name}} ${CMAKE_CXX_FLAGS_${name}} ${CMAKE_EXE_LINKER_FLAGS_${name}}"
    )
  endforeach()
  set(${variable} FALSE PARENT_SCOPE)
  if(flags MATCHES "-fsanitize=")
    set(${variable} TRUE PARENT_SCOPE)
  endif()
endfunction()

# The arguments after `target` are the system's libraries that it links. A shared one rules out a static link.
function(cliscript_link_for_fast_start target)
  # Microsoft's linker and lld-link drop unused code by themselves, and only warn of options that they lack.
  if(WIN32 AND NOT MINGW)
    return()
  elseif(APPLE)
    cliscript_add_supported_link_options(${target} OPTIONS LINKER:-dead_strip)
    return()
  endif()
  cliscript_add_supported_link_options(${target} OPTIONS LINKER:--gc-sections)

  # A sanitizer's runtime needs the dynamic loader, even where the link succeeds.
  cliscript_detect_sanitizer(sanitized)
  set(static FALSE)
  if(MINGW)
    cliscript_add_supported_link_options(${target} OPTIONS -static RESULT static)
  elseif(CLISCRIPT_STATIC AND NOT sanitized)
    cliscript_add_supported_link_options(${target} OPTIONS -static LIBRARIES ${ARGN} RESULT static)
  endif()
  if(static AND NOT MINGW)
    # GCC's static start-up code reads every unwind table to register it. That call is weak, so renaming it omits it,
    # and the unwinder uses the linker's index as in a dynamic program.
    cliscript_add_supported_link_options(
      ${target}
      OPTIONS LINKER:--eh-frame-hdr,--wrap=__register_frame_info,--wrap=__deregister_frame_info
    )
  elseif(NOT static)
    cliscript_add_supported_link_options(${target} OPTIONS LINKER:--as-needed)
    # Some distributions keep the static C++ library in a package of its own.
    cliscript_add_supported_link_options(${target} OPTIONS -static-libstdc++ -static-libgcc)
  endif()
endfunction()
