# The runner's libraries, as the targets cliscript_pcre2, cliscript_vterm, cliscript_cmark, cliscript_utfcpp,
# cliscript_cxxopts and cliscript_json. Each is the system's package if there is one, and a pinned release otherwise.
# The list cliscript_system_libraries has what the system's packages add to the link.

include("${CMAKE_CURRENT_LIST_DIR}/CLibrary.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Fetch.cmake")
list(PREPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")
set(cliscript_system_libraries "")

# Only the release's own tarball has the JIT compiler. GitHub's archive of the tag leaves that submodule out.
cliscript_add_c_library(
  pcre2
  PACKAGE pcre2
  HEADER pcre2.h
  VERSION_MACROS "PCRE2_M(AJ|IN)OR"
  MINIMUM_VERSION 10.42
  LIBRARY_NAMES libpcre2-8.a pcre2-8-static pcre2-8
  STATIC_DEFINITION PCRE2_STATIC
  URL https://github.com/PCRE2Project/pcre2/releases/download/pcre2-10.49/pcre2-10.49.tar.gz
  SHA256 929f0b20e62879252a15886b06c89f1edef61a363cbd5826fb041080a5e557ae
)
target_compile_definitions(cliscript_pcre2 INTERFACE PCRE2_CODE_UNIT_WIDTH=8)
if(pcre2_source)
  include("${CMAKE_CURRENT_LIST_DIR}/BuildPCRE2.cmake")
endif()

# A release has the encoding tables, which a checkout would need Perl to generate.
cliscript_add_c_library(
  vterm
  PACKAGE libvterm
  HEADER vterm.h
  VERSION_MACROS "VTERM_VERSION_M(AJ|IN)OR"
  MINIMUM_VERSION 0.1
  LIBRARY_NAMES libvterm.a vterm
  URL https://launchpad.net/libvterm/trunk/v0.3/+download/libvterm-0.3.3.tar.gz
  SHA256 09156f43dd2128bd347cbeebe50d9a571d32c64e0cf18d211197946aff7226e0
)
if(vterm_source)
  include("${CMAKE_CURRENT_LIST_DIR}/BuildLibvterm.cmake")
endif()

cliscript_add_c_library(
  cmark
  PACKAGE cmark
  HEADER cmark_version.h
  VERSION_MACROS CMARK_VERSION_STRING
  MINIMUM_VERSION 0.30
  LIBRARY_NAMES libcmark.a cmark_static cmark
  STATIC_DEFINITION CMARK_STATIC_DEFINE
  URL https://github.com/commonmark/cmark/archive/refs/tags/0.31.2.tar.gz
  SHA256 f9bc5ca38bcb0b727f0056100fac4d743e768872e3bacec7746de28f5700d697
)
if(cmark_source)
  include("${CMAKE_CURRENT_LIST_DIR}/BuildCmark.cmake")
endif()

add_library(cliscript_utfcpp INTERFACE)
cliscript_find_unless_source_given(Utfcpp MODULE)
if(Utfcpp_FOUND)
  target_include_directories(cliscript_utfcpp SYSTEM INTERFACE "${CLISCRIPT_UTFCPP_INCLUDE_DIR}")
else()
  cliscript_fetch(
    utfcpp_source
    utfcpp
    https://github.com/nemtrif/utfcpp/archive/refs/tags/v5.0.2.tar.gz
    45513ca4a755cdefcf15f72bb56c27974bc6aa35fe0bb8803f2aae39360cb2b0
  )
  target_include_directories(cliscript_utfcpp SYSTEM INTERFACE "${utfcpp_source}/source")
endif()

add_library(cliscript_cxxopts INTERFACE)
# Its regex parser crashes on a long argument, and by default it splits values at commas.
target_compile_definitions(cliscript_cxxopts INTERFACE CXXOPTS_NO_REGEX "CXXOPTS_VECTOR_DELIMITER='\\0'")
cliscript_find_unless_source_given(cxxopts 3.1 CONFIG)
if(cxxopts_FOUND AND TARGET cxxopts::cxxopts)
  target_link_libraries(cliscript_cxxopts INTERFACE cxxopts::cxxopts)
  # Some distributions build it with ICU.
  list(APPEND cliscript_system_libraries cxxopts::cxxopts)
else()
  cliscript_fetch(
    cxxopts_source
    cxxopts
    https://github.com/jarro2783/cxxopts/archive/refs/tags/v3.3.1.tar.gz
    3bfc70542c521d4b55a46429d808178916a579b28d048bd8c727ee76c39e2072
  )
  target_include_directories(cliscript_cxxopts SYSTEM INTERFACE "${cxxopts_source}/include")
endif()

add_library(cliscript_json INTERFACE)
cliscript_find_unless_source_given(nlohmann_json 3.11 CONFIG)
if(nlohmann_json_FOUND AND TARGET nlohmann_json::nlohmann_json)
  target_link_libraries(cliscript_json INTERFACE nlohmann_json::nlohmann_json)
else()
  cliscript_fetch(
    json_source
    nlohmann_json
    https://github.com/nlohmann/json/archive/refs/tags/v3.12.0.tar.gz
    4b92eb0c06d10683f7447ce9406cb97cd4b453be18d7279320f7b2f025c10187
  )
  target_include_directories(cliscript_json SYSTEM INTERFACE "${json_source}/include")
endif()
