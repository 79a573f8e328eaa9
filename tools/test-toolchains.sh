#!/usr/bin/env bash
# ./dev test --toolchains [LEG...]: builds for other C libraries and systems, with Zig's Clang and libc++.
set -euo pipefail

legs=(musl macos freebsd)
for leg; do
  if [[ " ${legs[*]} " != *" $leg "* ]]; then
    echo "error: there is no leg '$leg'. The legs are: ${legs[*]}" >&2
    exit 2
  fi
done
(($# == 0)) || legs=("$@")

# shellcheck source=tools/building.sh
source "$(dirname "$0")/building.sh"

need_debian file
if ! need_conda_compiler zig; then
  report_skipped "the legs ${legs[*]}, which need micromamba to install Zig"
  exit
fi
export ZIG_GLOBAL_CACHE_DIR=$tools_dir/zig-cache ZIG_LOCAL_CACHE_DIR=$tools_dir/zig-cache

# build_target ZIG_TARGET CMAKE_ARG...
build_target() {
  configure_with_library_sources "toolchains/$leg" --toolchain "$source_dir/cmake/toolchains/zig.cmake" \
    -DZIG_TARGET="$1" "${@:2}"
  run_build "toolchains/$leg" --target cliscript probe
}

# link_target ZIG_TARGET FORMAT: links programs that cannot run here, so nothing in them is optimised. The output of
# `file` for the runner must contain FORMAT.
link_target() {
  build_target "$1" -DCMAKE_C_FLAGS_NONE=
  file --brief "$build_dir/toolchains/$leg/runner/cliscript" | grep --fixed-strings "$2"
}

for leg in "${legs[@]}"; do
  echo "== $leg"
  start=$SECONDS
  case $leg in
    musl)
      build_target x86_64-linux-musl
      run_tests "toolchains/$leg" -L '^scripts$'
      ;;
    macos) link_target aarch64-macos 'Mach-O 64-bit arm64 executable' ;;
    freebsd) link_target x86_64-freebsd FreeBSD ;;
  esac
  echo "== $leg took $((SECONDS - start)) s"
done
