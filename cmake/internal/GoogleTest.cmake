# The targets GTest::gtest, GTest::gtest_main and GTest::gmock, for our own tests.

include(FetchContent)

# A source directory is for toolchains that cannot link the system's binaries: MinGW, libc++.
if(NOT FETCHCONTENT_SOURCE_DIR_GOOGLETEST)
  find_package(GTest CONFIG QUIET)
endif()
if(NOT GTest_FOUND)
  set(INSTALL_GTEST OFF)
  FetchContent_Declare(
    googletest
    URL https://github.com/google/googletest/archive/refs/tags/v1.18.0.tar.gz
    URL_HASH SHA256=6e3191c1455468b3fc35a417fb565c1c5071aee1b7e7f85e30cf48a98d37d8b5
    EXCLUDE_FROM_ALL
    SYSTEM
  )
  FetchContent_MakeAvailable(googletest)
endif()
