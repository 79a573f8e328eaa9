# Sets `variable` to the files that match `pattern` at any depth of `directory`, relative to it.
function(cliscript_glob variable directory pattern)
  # Brackets, stars and question marks in the directory's own path are not part of the pattern.
  string(REGEX REPLACE "[][*?]" "[\\0]" literal_directory "${directory}")
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${directory}" "${literal_directory}/${pattern}")
  set(${variable} ${files} PARENT_SCOPE)
endfunction()
