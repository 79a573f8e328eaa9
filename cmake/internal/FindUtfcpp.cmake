# Finds the headers of utfcpp. Its CMake package accepts one major version at a time, and renames its target.

# Other libraries have a utf8.h too.
find_path(CLISCRIPT_UTFCPP_INCLUDE_DIR utf8/cpp17.h PATH_SUFFIXES utf8cpp)
mark_as_advanced(CLISCRIPT_UTFCPP_INCLUDE_DIR)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Utfcpp REQUIRED_VARS CLISCRIPT_UTFCPP_INCLUDE_DIR)
