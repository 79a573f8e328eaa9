include(Downstream.cmake)

add_downstream_tests(package scripts "")
add_downstream_tests(package multi-config .multi-config "CMAKE_GENERATOR=Ninja Multi-Config")

if(EXISTS "${CLISCRIPT_TOOLS_DIR}/sources/libvterm")
  add_downstream_tests(fetched fetched "")
else()
  message(STATUS "Not testing the libraries' source builds: ./dev test --fetched gets the sources")
endif()
