add_executable(probe probe.cpp $<IF:$<PLATFORM_ID:Windows>,windows.cpp,posix.cpp>)
target_compile_features(probe PRIVATE cxx_std_23)

if(WIN32)
  # A program that cannot start without its DLL. Scripts find both beside the probe.
  add_library(probe_library SHARED library.cpp)
  set_target_properties(probe_library PROPERTIES PREFIX "" WINDOWS_EXPORT_ALL_SYMBOLS ON)
  add_executable(probe_client client.cpp)
  target_link_libraries(probe_client PRIVATE probe_library)
  add_dependencies(probe probe_client)
endif()
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # Some distributions keep the kernel's headers in a package of their own.
  include(CheckIncludeFileCXX)
  check_include_file_cxx(linux/seccomp.h CLISCRIPT_HAS_SECCOMP_HEADER)
endif()
if(CLISCRIPT_HAS_SECCOMP_HEADER)
  # Scripts find these beside the probe.
  foreach(name IN ITEMS without_landlock without_subreaper)
    add_executable(probe_${name} ${name}.cpp)
    target_compile_features(probe_${name} PRIVATE cxx_std_23)
    add_dependencies(probe probe_${name})
  endforeach()
endif()
if(MINGW)
  # -municode is for wmain, whose arguments are split by the C library and not by code of ours.
  target_link_options(probe PRIVATE -municode -static)
endif()
