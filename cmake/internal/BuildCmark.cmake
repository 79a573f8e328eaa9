# Compiles the cmark in ${cmark_source} as cliscript_built_cmark.

enable_language(C)

# Only the public headers go on the include path: src/ has a utf8.h, which would hide that of utfcpp.
set(generated "${CMAKE_CURRENT_BINARY_DIR}/cmark")
configure_file("${cmark_source}/src/cmark.h" "${generated}/cmark.h" COPYONLY)
file(CONFIGURE OUTPUT "${generated}/cmark_export.h" CONTENT "#define CMARK_EXPORT\n")
block()
  file(STRINGS "${cmark_source}/changelog.txt" heading LIMIT_COUNT 1 REGEX "^\\[[0-9.]+\\]")
  string(REGEX MATCH "([0-9]+)\\.([0-9]+)\\.([0-9]+)" version "${heading}")
  set(PROJECT_VERSION_MAJOR ${CMAKE_MATCH_1})
  set(PROJECT_VERSION_MINOR ${CMAKE_MATCH_2})
  set(PROJECT_VERSION_PATCH ${CMAKE_MATCH_3})
  configure_file("${cmark_source}/src/cmark_version.h.in" "${generated}/cmark_version.h")
endblock()
# Releases before 0.31 include a config.h.
if(EXISTS "${cmark_source}/src/config.h.in")
  block()
    set(HAVE_STDBOOL_H ON)
    configure_file("${cmark_source}/src/config.h.in" "${generated}/private/config.h")
  endblock()
endif()

cliscript_glob(cmark_files "${cmark_source}/src" *.c)
list(REMOVE_ITEM cmark_files main.c)
list(TRANSFORM cmark_files PREPEND "${cmark_source}/src/")

add_library(cliscript_built_cmark STATIC ${cmark_files})
target_compile_features(cliscript_built_cmark PRIVATE c_std_99)
target_include_directories(cliscript_built_cmark PRIVATE "${generated}/private")
target_include_directories(cliscript_built_cmark SYSTEM PUBLIC "${generated}")
target_compile_options(cliscript_built_cmark PRIVATE -w)
