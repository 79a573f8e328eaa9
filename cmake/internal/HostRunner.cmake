# In a parent's cross build the runner must still run on the build host, so a separate build compiles it with
# the host's default compiler.

include(ExternalProject)

set(CLISCRIPT_HOST_CMAKE_ARGS "" CACHE STRING "Arguments for configuring the host runner of a cross build")

set(prefix "${PROJECT_BINARY_DIR}/host")
set(runner "${prefix}/bin/cliscript")
if(CMAKE_HOST_WIN32)
  string(APPEND runner .exe)
endif()

# A cross environment, or project() itself, sets these for the target.
set(
  target_environment
  CC
  CXX
  CFLAGS
  CXXFLAGS
  LDFLAGS
  CMAKE_TOOLCHAIN_FILE
  CMAKE_PREFIX_PATH
)
list(TRANSFORM target_environment PREPEND --unset=)

# Source directories are valid for the host and the target alike.
set(shared_settings "")
foreach(
  library
  PCRE2
  LIBVTERM
  CMARK
  UTFCPP
  CXXOPTS
  NLOHMANN_JSON
)
  foreach(setting FETCHCONTENT_SOURCE_DIR_${library} FETCHCONTENT_SOURCE_DIR_CLISCRIPT_${library})
    list(APPEND shared_settings "-D${setting}=${${setting}}")
  endforeach()
endforeach()

ExternalProject_Add(
  cliscript_host
  SOURCE_DIR "${PROJECT_SOURCE_DIR}"
  PREFIX "${prefix}"
  CONFIGURE_COMMAND
    "${CMAKE_COMMAND}" -E env ${target_environment} "${CMAKE_COMMAND}" -S <SOURCE_DIR> -B <BINARY_DIR> -G
    "${CMAKE_GENERATOR}" "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}" -Wno-unused-cli --log-level=WARNING
    -DBUILD_TESTING=OFF -DCMAKE_BUILD_TYPE=Release -DCMAKE_CONFIGURATION_TYPES=Release
    "-DCMAKE_RUNTIME_OUTPUT_DIRECTORY_RELEASE=${prefix}/bin" ${shared_settings} ${CLISCRIPT_HOST_CMAKE_ARGS}
  BUILD_COMMAND "${CMAKE_COMMAND}" --build . --config Release
  BUILD_JOB_SERVER_AWARE ON
  BUILD_ALWAYS ON
  BUILD_BYPRODUCTS "${runner}"
  INSTALL_COMMAND ""
)
# The parent's tests need the runner, also when the parent added us with EXCLUDE_FROM_ALL.
set_target_properties(cliscript_host PROPERTIES EXCLUDE_FROM_ALL OFF)

add_executable(CliScriptTests::cliscript IMPORTED GLOBAL)
set_target_properties(
  CliScriptTests::cliscript
  PROPERTIES IMPORTED_LOCATION "${runner}" CROSSCOMPILING_EMULATOR "" TEST_LAUNCHER ""
)
add_dependencies(CliScriptTests::cliscript cliscript_host)
