#!/usr/bin/env bash
# ./dev test: builds and runs the tests, in the default build or in one of the variants that CI adds.
set -euo pipefail

# shellcheck source=tools/building.sh
source "$(dirname "$0")/building.sh"

# build_default [BUILD_ARG...]: the build that ./dev demo and all tests with the default toolchain share.
build_default() {
  need_debian make git file dpkg-dev python3 libxml2-utils valgrind
  local shared_dir=${CLISCRIPT_SHARED_DIR:-}
  if [[ -n $shared_dir ]]; then
    shared_dir=$(cd "$shared_dir" && pwd)
    need_conda suites go-shfmt=3.13.1 cue=0.16.1 ||
      report_skipped "the suites of shfmt and cue, which need micromamba to install these programs"
  else
    echo "Skipped: other projects' suites and CDash's schemas, since CLISCRIPT_SHARED_DIR is not set."
  fi
  configure_build test -DBUILD_TESTING=ON -DCLISCRIPT_QUICK_TESTS=OFF -DCLISCRIPT_SHARED_DIR="$shared_dir" \
    -DCLISCRIPT_TOOLS_DIR="$tools_dir"
  run_build test "$@"
}

# run_quick_tests NAME: builds NAME and runs its unit and script tests, which need no program but our own.
run_quick_tests() {
  run_build "$1"
  run_tests "$1" -L '^(unit|scripts)$' "${ctest_args[@]}"
}

need_debian libgtest-dev libgmock-dev

ctest_args=("${@:2}")
case ${1:-} in
  --quick)
    configure_build test --log-level=WARNING -DBUILD_TESTING=ON -DCLISCRIPT_QUICK_TESTS=ON
    run_quick_tests test
    ;;
  --cross)
    if ! { need_conda_compiler arm64 && need_conda_compiler mingw; }; then
      report_skipped "the cross builds, which need micromamba to install their compilers"
      exit
    fi
    need_debian qemu-user wine wine64
    build_default --target cliscript
    # Fixed addresses are for Wine, as in test-windows.sh.
    ctest=(setarch --addr-no-randomize ctest)
    run_tests test -L '^cross$' "${ctest_args[@]}"
    ;;
  --yama)
    build_default --target cliscript
    "$source_dir/tools/boot-yama.sh" "$build_dir/test/runner/cliscript"
    ;;
  --fetched)
    need_library_sources
    build_default --target cliscript
    run_tests test -L '^fetched$' "${ctest_args[@]}"
    ;;
  --sanitize)
    need_library_sources
    sanitizers='-fsanitize=address,undefined -fno-sanitize-recover=all'
    # These checks are at every use of a pointer. Their messages would be 90 MB of data and relocations, which each
    # process loads, so a failure is a SIGILL instead. Remove this line to see the message.
    sanitizers+=' -fsanitize-trap=null,alignment,pointer-overflow,object-size'
    configure_build sanitize --log-level=WARNING -DCLISCRIPT_QUICK_TESTS=ON "${library_source_flags[@]}" \
      -DCLISCRIPT_PCRE2_JIT=OFF -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG=-O1 -DCMAKE_EXE_LINKER_FLAGS=-no-pie \
      -DCMAKE_CXX_FLAGS_DEBUG="-g1 -D_GLIBCXX_ASSERTIONS $sanitizers"
    run_quick_tests sanitize
    ;;
  --clang)
    need_llvm libclang-rt-22-dev llvm-22 libc++-22-dev libc++abi-22-dev
    need_conda libraries pcre2=10.47 libvterm=0.3.3 utfcpp=4.09 cxxopts=3.2 nlohmann_json=3.12 ||
      report_skipped "the newer versions of our libraries, which need micromamba to install them"
    # Debian's shared libc++ is version 19. This build keeps the default units, which .ci/run merges in the others.
    configure_toolchain_build clang -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ \
      -DCMAKE_CXX_FLAGS=-stdlib=libc++ -DCMAKE_EXE_LINKER_FLAGS=-static-libstdc++ \
      -DCMAKE_PREFIX_PATH="$tools_dir/libraries" -DCLISCRIPT_POSIX_ONLY=ON -DCLISCRIPT_MERGE_UNITS=OFF
    run_quick_tests clang
    ;;
  *)
    # The programs that tests/real, tests/cmake, tests/package and the manual's examples drive.
    need_llvm libclang-rt-22-dev llvm-22 llvm-22-tools lld-22
    need_debian redis-server redis-tools zstd xz-utils jq git sqlite3 nano fzf gdb lldb gdbserver clangd \
      openssh-client curl strace less vim tmux libjpeg-turbo-progs
    need_conda mpich mpich=5.0.2 || report_skipped "the MPI tests, which need micromamba to install MPICH"
    need_conda neovim nvim=0.12 || report_skipped "the editor test, which needs micromamba to install Neovim"
    build_default
    run_tests test -LE '^(cross|fetched)$' "$@"
    ;;
esac
