# The runner is a tool of the parent project, not a part of it. These settings end at our directory.

foreach(
  property
  COMPILE_DEFINITIONS
  COMPILE_OPTIONS
  INCLUDE_DIRECTORIES
  LINK_LIBRARIES
  LINK_OPTIONS
)
  set_property(DIRECTORY PROPERTY ${property} "")
endforeach()

foreach(
  setting
  COMPILE_WARNING_AS_ERROR
  CROSSCOMPILING_EMULATOR
  TEST_LAUNCHER
  UNITY_BUILD
  C_CLANG_TIDY
  C_CPPCHECK
  C_INCLUDE_WHAT_YOU_USE
  CXX_CLANG_TIDY
  CXX_CPPCHECK
  CXX_INCLUDE_WHAT_YOU_USE
)
  set(CMAKE_${setting} "")
endforeach()

# The parent's flag variables also describe the toolchain, so they stay. Removed are instrumentation, which
# would put the runner in the parent's coverage and memcheck reports, and dialects that we cannot compile in.
set(instrumentation "[-/]fsanitize|--coverage|-fprofile-|-ftest-coverage|-fcoverage-mapping")
set(dialects "-fno-exceptions|-fno-rtti|[-/]EH[ascr]|[-/]GR-|[-/]D ?_HAS_EXCEPTIONS")
set(excluded_flags "${instrumentation}|${dialects}")
string(TOUPPER "${CMAKE_BUILD_TYPE};${CMAKE_CONFIGURATION_TYPES}" configurations)
list(TRANSFORM configurations PREPEND _)
foreach(suffix "" ${configurations})
  foreach(flags CMAKE_C_FLAGS${suffix} CMAKE_CXX_FLAGS${suffix} CMAKE_EXE_LINKER_FLAGS${suffix})
    if(${flags} MATCHES "${excluded_flags}")
      string(REGEX REPLACE "(^| )(${excluded_flags})[^ ]*" "" ${flags} "${${flags}}")
    endif()
  endforeach()
endforeach()

# Flags from add_definitions() are in no property, and can only be removed by name.
remove_definitions(
  --coverage
  -fprofile-arcs
  -ftest-coverage
  -fprofile-instr-generate
  -fcoverage-mapping
  -fno-exceptions
  -fno-rtti
  /fsanitize=address
  -fsanitize=address
  /EHs-c-
  /GR-
)
if(MSVC)
  # Exceptions are off unless a flag asks for them, so a parent may simply have removed CMake's.
  add_compile_options(/EHsc)
else()
  add_compile_options(-fno-sanitize=all)
endif()

# The parent may have asked for any warning, and for warnings as errors.
add_compile_options(-w)

# A Debug build is for debugging the parent's code. MSVC's Debug flags forbid optimisation.
if(NOT MSVC)
  add_compile_options("$<$<CONFIG:Debug>:-O2;-g0>")
endif()
