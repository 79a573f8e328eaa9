# shellcheck shell=bash
# Functions shared by the development scripts that build the project. Source it.

# shellcheck source=tools/packages.sh
source "$(dirname "${BASH_SOURCE[0]}")/packages.sh"

job_count=$(getconf _NPROCESSORS_ONLN)

# Debian's CMake and GCC are too old to install here. Our CMake files reject an old version, naming the required one.
for program in cmake "${CXX:-c++}"; do
  if ! command -v "${program%% *}" >/dev/null; then
    echo "error: $program is not on PATH. Install CMake 4.4 and GCC 16, or later versions." >&2
    exit 1
  fi
done
need_debian ninja-build libpcre2-dev libvterm-dev libcmark-dev libutfcpp-dev libcxxopts-dev nlohmann-json3-dev

# configure_build NAME CMAKE_ARG...: configures the project in $build_dir/NAME, with warnings as errors.
configure_build() {
  cmake -S "$source_dir" -B "$build_dir/$1" -G Ninja -DCMAKE_COMPILE_WARNING_AS_ERROR=ON \
    -DCLISCRIPT_MERGE_UNITS="${CLISCRIPT_MERGE_UNITS:-OFF}" "${@:2}"
}

# configure_toolchain_build NAME CMAKE_ARG...: the unit and script tests for a C++ library other than the system's, so
# with GoogleTest built from Debian's source, whose CMake files are deprecated. A build type with no flags compiles quickest.
configure_toolchain_build() {
  need_debian googletest
  configure_build "$1" --log-level=WARNING -Wno-deprecated -DCLISCRIPT_QUICK_TESTS=ON -DCMAKE_BUILD_TYPE=None \
    -DFETCHCONTENT_SOURCE_DIR_GOOGLETEST=/usr/src/googletest "${@:2}"
}

# configure_with_library_sources NAME CMAKE_ARG...: the same for a toolchain that cannot link the system's C libraries
# either. Patterns on large output need an optimised PCRE2.
configure_with_library_sources() {
  need_library_sources
  configure_toolchain_build "$1" "${library_source_flags[@]}" -DCMAKE_C_FLAGS_NONE=-O1 "${@:2}"
}

# run_build NAME [BUILD_ARG...]
run_build() {
  cmake --build "$build_dir/$1" --parallel "$job_count" "${@:2}"
}

ctest=(ctest)

# run_tests NAME CTEST_ARG...: many tests spend their time waiting, so one more runs than there are cores.
run_tests() {
  "${ctest[@]}" --test-dir "$build_dir/$1" --parallel $((job_count + 1)) --output-on-failure --no-tests=error "${@:2}"
}
