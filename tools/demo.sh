#!/usr/bin/env bash
# ./dev demo: builds and installs the package and tests the starter with it, all inside the build directory.
set -euo pipefail

# shellcheck source=tools/building.sh
source "$(dirname "$0")/building.sh"

prefix=$build_dir/demo/installed

# ./dev test uses the same build, so the runner is compiled once for both.
configure_build test -DBUILD_TESTING=OFF
run_build test

set -x
cmake --install "$build_dir/test" --prefix "$prefix" >/dev/null
cmake -S "$source_dir/templates/starter" -B "$build_dir/demo/starter" -G Ninja -DCMAKE_PREFIX_PATH="$prefix"
cmake --build "$build_dir/demo/starter" --parallel "$job_count"
ctest --test-dir "$build_dir/demo/starter" --output-on-failure --no-tests=error -R backup
