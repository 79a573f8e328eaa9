# Zig's Clang, which includes the headers and libraries of many systems. ZIG_TARGET names one, such as
# aarch64-macos, x86_64-freebsd or x86_64-linux-musl. A Linux target counts as native.
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ZIG_TARGET)

if(ZIG_TARGET MATCHES "^([^-]+)-macos")
  set(CMAKE_SYSTEM_NAME Darwin)
  set(CMAKE_SYSTEM_PROCESSOR ${CMAKE_MATCH_1})
  # CMake requires this tool, though only the install of a program with shared libraries runs it.
  set(CMAKE_INSTALL_NAME_TOOL true CACHE FILEPATH "Edits the library paths in a Mach-O file")
elseif(ZIG_TARGET MATCHES "^([^-]+)-freebsd")
  set(CMAKE_SYSTEM_NAME FreeBSD)
  set(CMAKE_SYSTEM_PROCESSOR ${CMAKE_MATCH_1})
elseif(NOT ZIG_TARGET MATCHES "-linux-")
  message(FATAL_ERROR "ZIG_TARGET must name a target for macOS, FreeBSD or Linux, not '${ZIG_TARGET}'")
endif()

set(CMAKE_C_COMPILER zig cc -target ${ZIG_TARGET})
set(CMAKE_CXX_COMPILER zig c++ -target ${ZIG_TARGET})
foreach(language C CXX)
  set(CMAKE_${language}_ARCHIVE_CREATE "zig ar qcs <TARGET> <OBJECTS>")
  set(CMAKE_${language}_ARCHIVE_FINISH "")
  # Without optimisation, Zig turns on UBSan. It also emits debug information by default, which slows the build of
  # its libc++; -g0 does not reach that build, but -s does.
  set(CMAKE_${language}_FLAGS_INIT "-fno-sanitize=undefined -s")
endforeach()
# Zig's linker driver rejects --dependency-file.
set(CMAKE_LINK_DEPENDS_USE_LINKER OFF)

# This machine's libraries are for another C library.
set(CMAKE_FIND_ROOT_PATH "${CMAKE_BINARY_DIR}/no-libraries")
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
