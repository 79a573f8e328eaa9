# Each directory is a project of its own that uses the installed package, as a user's would.

# Adds the test real.<project>, unless one of the programs that follow is missing. The project gets each
# program's path in <NAME>_PROGRAM, and that of the probe, which makes data, in PROBE_PROGRAM.
function(add_real_project project)
  set(options "-DCMAKE_PREFIX_PATH=${PROJECT_BINARY_DIR}/installed" "-DPROBE_PROGRAM=$<TARGET_FILE:probe>")
  foreach(program IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER "${program}_PROGRAM" variable)
    string(TOUPPER "${variable}" variable)
    find_program(${variable} "${program}")
    if(NOT ${variable})
      message(STATUS "Skipping real.${project}: missing program ${program}")
      return()
    endif()
    list(APPEND options "-D${variable}=${${variable}}")
  endforeach()
  add_test(
    NAME real.${project}
    COMMAND
      "${CMAKE_CTEST_COMMAND}" --build-and-test "${CMAKE_CURRENT_SOURCE_DIR}/${project}"
      "${CMAKE_CURRENT_BINARY_DIR}/${project}" --build-generator "${CMAKE_GENERATOR}" --build-makeprogram
      "${CMAKE_MAKE_PROGRAM}" --build-options -Wno-unused-cli ${options} --test-command
      "${CMAKE_CTEST_COMMAND}" --build-config "$<CONFIG>" --parallel 4 --output-on-failure --no-tests=error
  )
  set_tests_properties(real.${project} PROPERTIES LABELS real FIXTURES_REQUIRED installed_package)
endfunction()

# Daemons, signals, and the reports of broken scripts.
add_real_project(ninja ninja)
add_real_project(redis redis-server redis-cli)
add_real_project(redis-suite redis-server redis-cli)
add_real_project(reports ninja redis-server redis-cli)

# Pipelines, files, tables and stubs, with no shell.
foreach(program zstd xz jq git)
  add_real_project(${program} ${program})
endforeach()
add_real_project(libjpeg-turbo cjpeg djpeg jpegtran rdjpgcom wrjpgcom)

# Dialogue over a terminal or a pipe, and the screen.
foreach(
  program
  sqlite3
  ssh-keygen
  nano
  fzf
  clangd
  curl
)
  add_real_project(${program} ${program})
endforeach()

# Colours, terminal modes, and suspending and resuming.
add_real_project(styles ls grep less vim)

# Two MPI ranks. Only the MPICH that ./dev installs is known to stay on the loopback interface.
find_program(MPIEXEC_HYDRA_PROGRAM mpiexec.hydra PATHS "${CLISCRIPT_TOOLS_DIR}/mpich/bin" NO_DEFAULT_PATH)
if(MPIEXEC_HYDRA_PROGRAM)
  add_real_project(mpich mpiexec.hydra)
else()
  message(STATUS "Skipping real.mpich: CLISCRIPT_TOOLS_DIR has no mpich")
endif()
