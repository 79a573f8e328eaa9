#!/usr/bin/env bash
# ./dev bench: installs the peers, makes a Release build and runs tests/bench. --help lists the options.
set -euo pipefail

# shellcheck source=tools/building.sh
source "$(dirname "$0")/building.sh"

need_debian make python3 go-internal golang-go golang-github-rogpeppe-go-internal-dev expect jq python3-cram
need_llvm llvm-22-tools

release=$build_dir/bench
must_build=true
for argument; do
  case $argument in
    --runner | --runner=* | -h | --help) must_build=false ;;
  esac
done
if $must_build; then
  # Standard output is for the tables alone.
  configure_build bench -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTING=OFF >&2
  run_build bench >&2
  cmake --install "$release" --prefix "$release/install" >/dev/null
  set -- --runner "$release/install/bin/cliscript" "$@"
fi

exec python3 -B "$source_dir/tests/bench/main.py" "$@"
