# Supports `cliscript --build-dir`, and adds the targets that run it: check_cli_scripts and review_cli_scripts.
# They belong to the top directory, and cover the calls of all subprojects.

# Records what the caller's call needs built. `options` is the code of its runner options.
function(_cliscript_add_call_to_build_targets options)
  get_property(has_calls GLOBAL PROPERTY _CLISCRIPT_TARGET_COMMAND SET)
  if(NOT has_calls)
    # The runner finds a stale build directory from this list of CMake's inputs.
    cmake_file_api(QUERY API_VERSION 1 CMAKEFILES 1)
    set(command ${runner_COMMAND})
    get_target_property(is_imported CliScriptTests::cliscript IMPORTED)
    if(is_imported)
      # An imported target may be invisible in the top directory.
      get_target_property(command CliScriptTests::cliscript LOCATION)
    endif()
    set_property(GLOBAL PROPERTY _CLISCRIPT_TARGET_COMMAND "${command}")
    # Deferring twice puts the call after those that the project defers, which may add targets.
    cmake_language(
      DEFER DIRECTORY "${CMAKE_SOURCE_DIR}"
      CALL cmake_language
      DEFER
      CALL _cliscript_add_build_targets
    )
  endif()

  string(REGEX MATCHALL "\\$<TARGET_[A-Z_]*FILE[A-Z_]*:[-A-Za-z0-9_.:+]+" references "${options}")
  list(TRANSFORM references REPLACE "^\\$<[A-Z_]+:" "")
  list(REMOVE_DUPLICATES references)
  foreach(target IN LISTS references)
    set(dependencies "${target}")
    if(TARGET "${target}")
      get_target_property(is_imported "${target}" IMPORTED)
      if(is_imported)
        get_property(dependencies TARGET "${target}" PROPERTY MANUALLY_ADDED_DEPENDENCIES)
      else()
        get_target_property(dependencies "${target}" NAME)
      endif()
    endif()
    set_property(GLOBAL APPEND PROPERTY _CLISCRIPT_TARGET_DEPENDENCIES ${dependencies})
  endforeach()
endfunction()

# Runs at the end of the top directory. A project's own target of the same name takes precedence.
function(_cliscript_add_build_targets)
  get_property(command GLOBAL PROPERTY _CLISCRIPT_TARGET_COMMAND)
  get_property(dependencies GLOBAL PROPERTY _CLISCRIPT_TARGET_DEPENDENCIES)
  foreach(mode IN ITEMS check review)
    set(target ${mode}_cli_scripts)
    if(TARGET ${target})
      message(
        STATUS
        "CliScriptTests: the project has its own target ${target}; use cliscript --build-dir --${mode}"
      )
      continue()
    endif()
    add_custom_target(
      ${target}
      COMMAND ${command} --build-dir . "--config=$<CONFIG>" --${mode}
      USES_TERMINAL
      VERBATIM
    )
    foreach(dependency IN LISTS dependencies)
      # --check runs no program.
      if(mode STREQUAL "review" AND TARGET "${dependency}")
        add_dependencies(${target} "${dependency}")
      endif()
    endforeach()
  endforeach()
endfunction()
