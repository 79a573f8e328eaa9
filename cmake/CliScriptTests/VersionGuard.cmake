# The module's functions and the runner's target are global. A second copy of the package would replace the
# former and keep the latter, so all copies in one project must have the same version.

# Each copy calls this before it defines the runner or includes the module.
function(_cliscript_require_single_version version directory)
  get_property(is_registered GLOBAL PROPERTY _CLISCRIPT_VERSION SET)
  if(is_registered)
    _cliscript_reject_other_version("${version}" "in ${directory}")
    return()
  endif()
  set_property(GLOBAL PROPERTY _CLISCRIPT_VERSION "${version}")
  set_property(GLOBAL PROPERTY _CLISCRIPT_DIRECTORY "${directory}")

  # Versions before 0.3 do not call this function.
  if(COMMAND add_cli_script_tests AND TARGET CliScriptTests::cliscript)
    get_target_property(location CliScriptTests::cliscript IMPORTED_LOCATION)
    if(NOT location)
      get_target_property(location CliScriptTests::cliscript SOURCE_DIR)
    endif()
    _cliscript_reject_other_version("before 0.3" "with its runner in ${location}")
  endif()
  # find_package() and project() set this variable, also for such a version.
  variable_watch(CliScriptTests_VERSION _cliscript_check_version_variable)
endfunction()

function(_cliscript_check_version_variable variable access value list_file)
  if(access STREQUAL "MODIFIED_ACCESS" AND value MATCHES "^[0-9]")
    _cliscript_reject_other_version("${value}" "loaded by ${list_file}")
  endif()
endfunction()

function(_cliscript_reject_other_version other_version other_origin)
  get_property(version GLOBAL PROPERTY _CLISCRIPT_VERSION)
  get_property(directory GLOBAL PROPERTY _CLISCRIPT_DIRECTORY)
  if(NOT other_version VERSION_EQUAL version)
    message(
      FATAL_ERROR
      "This project has two versions of CliScriptTests, whose modules and runners cannot be mixed:\n"
      "  version ${version}, in ${directory}\n"
      "  version ${other_version}, ${other_origin}\n"
      "Remove one, or give both the same version."
    )
  endif()
endfunction()
