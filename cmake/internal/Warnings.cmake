# Warnings for the targets that follow. Only ./dev makes them errors.
if(PROJECT_IS_TOP_LEVEL)
  add_compile_options("$<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-Wall;-Wextra;-Wpedantic;-Wshadow>")
  # Designated initializers leave members out on purpose.
  add_compile_options("$<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-Wno-missing-field-initializers>")
  # GCC treats the .cpp files of a unity build as headers, where a type of an unnamed namespace is suspect.
  add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>")
endif()
