# Cross compilers lag behind a release, so they need only support C++23.
if(
  CMAKE_CXX_COMPILER_ID STREQUAL "GNU"
  AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16
  AND NOT CMAKE_CROSSCOMPILING
)
  message(
    FATAL_ERROR
    "CliScriptTests requires GCC 16 or later, but ${CMAKE_CXX_COMPILER} is GCC ${CMAKE_CXX_COMPILER_VERSION}. "
    "Set CMAKE_CXX_COMPILER in a new build directory, or use an installed CliScriptTests with find_package()."
  )
endif()

option(CLISCRIPT_POSIX_ONLY "On Linux, use only the calls that every POSIX system has" OFF)
option(CLISCRIPT_UNITY_BUILD "Compile each directory of the runner as one unit" ON)
option(CLISCRIPT_MERGE_UNITS "Merge those units into three, for a faster clean build on few cores" OFF)

# Speed matters to users whether or not they chose a build type.
add_compile_options("$<$<CONFIG:>:-O2;-DNDEBUG>")

include(../cmake/internal/Glob.cmake)
include(../cmake/internal/CheckedLinkOptions.cmake)
include(../cmake/internal/Dependencies.cmake)
include(../cmake/internal/FastStart.cmake)
include(../cmake/internal/Warnings.cmake)

# CMake adds the C compiler's own libraries to a link that has C code in it. GCC 16 names a shared one there,
# which a static link cannot find. The C++ compiler driver adds the correct one.
list(FILTER CMAKE_C_IMPLICIT_LINK_LIBRARIES EXCLUDE REGEX "^gcc_s")

cliscript_glob(sources "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
list(REMOVE_ITEM sources main.cpp)
if(WIN32)
  list(FILTER sources EXCLUDE REGEX "^os/posix/")
else()
  list(FILTER sources EXCLUDE REGEX "^os/windows/")
endif()
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT CLISCRIPT_POSIX_ONLY)
  list(REMOVE_ITEM sources os/posix/generic.cpp os/no_confinement.cpp)
else()
  list(REMOVE_ITEM sources os/posix/linux.cpp os/posix/landlock.cpp)
endif()

# The whole runner but main(), so that tests can link it.
add_library(cliscript_core STATIC ${sources})
target_compile_features(cliscript_core PUBLIC cxx_std_23)
target_compile_definitions(cliscript_core PRIVATE CLISCRIPT_VERSION="${PROJECT_VERSION}")
target_include_directories(cliscript_core PUBLIC .)
target_precompile_headers(cliscript_core PRIVATE precompiled.h)
target_link_libraries(
  cliscript_core
  PRIVATE cliscript_cmark cliscript_cxxopts cliscript_json cliscript_pcre2 cliscript_utfcpp cliscript_vterm
)
if(WIN32)
  target_link_libraries(cliscript_core PRIVATE ws2_32)
elseif(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  target_link_libraries(cliscript_core PRIVATE pthread)
endif()
# Each inline function has its own sections, which exceeds the section limit of a plain COFF file. Clang switches to
# the bigobj format automatically.
if(MSVC)
  target_compile_options(cliscript_core PUBLIC /bigobj /utf-8)
elseif(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  target_compile_options(cliscript_core PUBLIC -Wa,-mbig-obj)
endif()

# Each directory is one unit. That keeps the macros of system headers inside os/, and lets two directories use the
# same file-local name. Each unit instantiates std::format and the containers again, which CLISCRIPT_MERGE_UNITS avoids.
if(CLISCRIPT_UNITY_BUILD)
  set_target_properties(cliscript_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    if(NOT CLISCRIPT_MERGE_UNITS OR source MATCHES "^os/")
      string(REGEX MATCH "^[^/]+" unit "${source}")
    elseif(source MATCHES "^(base|parse|text|core|terminal|process|launcher|golden|report)/")
      set(unit lower_layers)
    else()
      set(unit upper_layers)
    endif()
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${unit}")
  endforeach()
endif()

add_executable(cliscript main.cpp)
add_executable(CliScriptTests::cliscript ALIAS cliscript)
target_link_libraries(cliscript PRIVATE cliscript_core)
cliscript_link_for_fast_start(cliscript ${cliscript_system_libraries})
# A parent's tests need the runner, also when the parent added us with EXCLUDE_FROM_ALL.
set_target_properties(cliscript PROPERTIES EXCLUDE_FROM_ALL OFF)
# As deep a stack as on Linux, which the limits on nesting assume.
if(MINGW)
  cliscript_add_supported_link_options(cliscript OPTIONS LINKER:--stack,8388608)
elseif(WIN32)
  cliscript_add_supported_link_options(cliscript OPTIONS LINKER:/STACK:8388608)
endif()
