# Initial cache for a build of the starter, whose speed no test checks: each of its sources would instantiate and
# optimise std::format again.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "")
set(CMAKE_CXX_FLAGS_RELEASE "" CACHE STRING "")
