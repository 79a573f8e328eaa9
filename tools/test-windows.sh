#!/usr/bin/env bash
# ./dev test --windows [RUNNER_ARG...]: builds the Windows runner with MinGW and tests it under Wine.
set -euo pipefail

# shellcheck source=tools/building.sh
source "$(dirname "$0")/building.sh"

if ! need_conda_compiler mingw; then
  report_skipped "the Windows runner, which needs micromamba to install MinGW"
  exit
fi
need_debian wine wine64

# Unoptimised objects have so many sections that MinGW takes minutes to archive and link them.
configure_with_library_sources windows --toolchain "$source_dir/cmake/toolchains/mingw.cmake" \
  -DCMAKE_CXX_FLAGS_NONE=-O1
run_build windows

binary_dir=$build_dir/windows
export WINEPREFIX=$binary_dir/wine WINEDEBUG=-all
# No debugger after a crash, no offers to download, and no entries in the user's menus.
export WINEDLLOVERRIDES='winedbg.exe,mscoree,mshtml,winemenubuilder.exe=d'
# Wine takes the encoding of file names from the locale.
export LC_ALL=C.UTF-8
unset DISPLAY WAYLAND_DISPLAY

# With randomised addresses, a process's heap can be mapped where Wine must map its own data, and then it cannot start.
run_wine() {
  setarch --addr-no-randomize wine "$@"
}

# The server of this prefix only. Its services start now, so that they hold no test's output open.
mkdir -p "$WINEPREFIX"
wineserver --persistent
trap 'wineserver --kill; wineserver --wait' EXIT
run_wine wineboot >"$binary_dir/wineboot.log" 2>&1

# The unit tests are serial and mostly wait for Wine's server, so they run beside the scripts.
run_wine "$binary_dir/tests/unit/unit_tests.exe" --gtest_brief=1 &>"$binary_dir/unit_tests.log" &
unit_tests_pid=$!
status=0

echo "== portable scripts (Wine reports the crashes that some of them ask for)"
cd "$source_dir/tests/scripts"
run_wine "$binary_dir/runner/cliscript.exe" --commands commands --program "probe=$binary_dir/tests/probe/probe.exe" \
  --program "cliscript=$binary_dir/runner/cliscript.exe" "$@" portable || status=$?

echo "== unit tests"
wait "$unit_tests_pid" || status=$?
cat "$binary_dir/unit_tests.log"
exit "$status"
