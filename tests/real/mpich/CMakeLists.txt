cmake_minimum_required(VERSION 4.4)
project(MpichTests CXX)

find_package(CliScriptTests REQUIRED)
find_program(MPIEXEC_HYDRA_PROGRAM mpiexec.hydra REQUIRED)
cmake_path(GET MPIEXEC_HYDRA_PROGRAM PARENT_PATH bin)
set(MPIEXEC_EXECUTABLE "${bin}/mpiexec")

# FindMPI would run conda-forge's compiler wrapper, whose compiler is not installed.
add_executable(ranks ranks.cpp)
target_include_directories(ranks SYSTEM PRIVATE "${bin}/../include")
target_link_libraries(ranks PRIVATE "${bin}/../lib/libmpi.so")
add_library(loopback_only MODULE loopback_only.cpp)

enable_testing()
# The ranks communicate through shared memory, so they open no port.
set(environment UCX_TLS=self,sm "LD_PRELOAD=$<TARGET_FILE:loopback_only>" "PATH=${bin}:$ENV{PATH}")

# The manual's recipe, with its script and ours under the launcher.
file(READ ../../../docs/dashboards.md manual)
string(REGEX MATCH "```txtar ranks\n([^`]*)" block "${manual}")
file(WRITE "${PROJECT_BINARY_DIR}/recipe/manual.txtar" "${CMAKE_MATCH_1}")
string(REGEX MATCH "```cmake mpi\n([^`]*) DIRECTORY tests ([^`]*)\\)" block "${manual}")
cmake_language(
  EVAL CODE
    "${CMAKE_MATCH_1} DIRECTORY launcher [[${PROJECT_BINARY_DIR}/recipe]] ${CMAKE_MATCH_2} ENVIRONMENT \${environment})"
)

add_cli_script_tests(
  ranks
  PROGRAMS "cliscript=$<TARGET_FILE:CliScriptTests::cliscript>"
  DIRECTORY explicit
  TEST_PREFIX explicit.
  ENVIRONMENT ${environment}
  TIMEOUT 60
)
