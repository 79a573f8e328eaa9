# Compiles the libvterm in ${vterm_source} as cliscript_built_vterm. Its own build needs GNU Make and libtool.

enable_language(C)

cliscript_glob(vterm_files "${vterm_source}/src" *.c)
list(TRANSFORM vterm_files PREPEND "${vterm_source}/src/")

add_library(cliscript_built_vterm STATIC ${vterm_files})
target_compile_features(cliscript_built_vterm PRIVATE c_std_99)
target_include_directories(cliscript_built_vterm SYSTEM PUBLIC "${vterm_source}/include")
target_compile_options(cliscript_built_vterm PRIVATE -w)
