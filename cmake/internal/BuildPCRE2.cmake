# Compiles the PCRE2 in ${pcre2_source} as cliscript_built_pcre2, the way its NON-AUTOTOOLS-BUILD describes.

enable_language(C)

string(TOLOWER "${CMAKE_SYSTEM_PROCESSOR}" processor)
if(processor MATCHES "^(x86|amd64|i.86|arm|aarch64)")
  option(CLISCRIPT_PCRE2_JIT "Give a PCRE2 that is built from source its JIT compiler" ON)
endif()

set(generated "${CMAKE_CURRENT_BINARY_DIR}/pcre2")
configure_file("${pcre2_source}/src/config.h.generic" "${generated}/private/config.h" COPYONLY)
configure_file("${pcre2_source}/src/pcre2.h.generic" "${generated}/pcre2.h" COPYONLY)
configure_file("${pcre2_source}/src/pcre2_chartables.c.dist" "${generated}/pcre2_chartables.c" COPYONLY)

cliscript_glob(pcre2_files "${pcre2_source}/src" pcre2_*.c)
# Excludes standalone programs, and files that other sources include.
list(
  FILTER pcre2_files
  EXCLUDE
  REGEX "chartables|dftables|fuzzsupport|jit_(match|misc|test)|printint|ucptables"
)
list(TRANSFORM pcre2_files PREPEND "${pcre2_source}/src/")

add_library(cliscript_built_pcre2 STATIC ${pcre2_files} "${generated}/pcre2_chartables.c")
target_include_directories(cliscript_built_pcre2 PRIVATE "${generated}/private" "${pcre2_source}/src")
target_include_directories(cliscript_built_pcre2 SYSTEM PUBLIC "${generated}")
target_compile_definitions(
  cliscript_built_pcre2
  PUBLIC PCRE2_STATIC
  PRIVATE
    HAVE_CONFIG_H
    HAVE_MEMMOVE
    PCRE2_CODE_UNIT_WIDTH=8
    SUPPORT_UNICODE
    $<$<BOOL:${CLISCRIPT_PCRE2_JIT}>:SUPPORT_JIT>
)
target_compile_options(cliscript_built_pcre2 PRIVATE -w)
