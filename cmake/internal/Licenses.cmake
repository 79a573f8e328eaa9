# The runner contains its libraries, so each package has their license texts.

set(license_dir "${CMAKE_INSTALL_DATADIR}/CliScriptTests/licenses")
set(libraries_without_license "")

# Installs the license of `library`: from the source directory that it was built from, or else that of the system's
# `debian_package`. If there is none, appends `library` to libraries_without_license.
function(cliscript_install_license library debian_package)
  get_property(source GLOBAL PROPERTY cliscript_${library}_source)
  set(files "/usr/share/doc/${debian_package}/copyright")
  if(source)
    # PCRE2's JIT compiler, sljit, has its own license.
    set(
      files
      COPYING
      LICENCE
      LICENCE.md
      LICENSE
      LICENSE.MIT
      deps/sljit/LICENSE
    )
    list(TRANSFORM files PREPEND "${source}/")
  endif()
  set(has_license FALSE)
  foreach(file IN LISTS files)
    if(EXISTS "${file}")
      file(REAL_PATH "${file}" file)
      install(FILES "${file}" DESTINATION "${license_dir}/${library}")
      set(has_license TRUE)
    endif()
  endforeach()
  if(NOT has_license)
    set(libraries_without_license ${libraries_without_license} ${library} PARENT_SCOPE)
  endif()
endfunction()

cliscript_install_license(pcre2 libpcre2-dev)
cliscript_install_license(libvterm libvterm-dev)
cliscript_install_license(cmark libcmark-dev)
cliscript_install_license(utfcpp libutfcpp-dev)
cliscript_install_license(cxxopts libcxxopts-dev)
cliscript_install_license(nlohmann_json nlohmann-json3-dev)

include(CheckCXXSymbolExists)
get_target_property(link_options cliscript LINK_OPTIONS)
if("-static" IN_LIST link_options)
  set(CMAKE_REQUIRED_QUIET ON)
  check_cxx_symbol_exists(__GLIBC__ features.h CLISCRIPT_USES_GLIBC)
  unset(CMAKE_REQUIRED_QUIET)
  if(CLISCRIPT_USES_GLIBC)
    cliscript_install_license(glibc libc6)
    # Debian's copyright file only refers to this text.
    install(FILES /usr/share/common-licenses/LGPL-2.1 DESTINATION "${license_dir}/glibc" OPTIONAL)
  endif()
endif()
