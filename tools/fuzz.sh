#!/usr/bin/env bash
# ./dev fuzz [SECONDS]: runs libFuzzer on the parsers, starting from our own scripts.
set -euo pipefail

seconds=${1:-600}
# To libFuzzer, zero means no time limit.
if [[ $# -gt 1 || ! $seconds =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: ./dev fuzz [SECONDS], a whole number above zero" >&2
  exit 2
fi

# shellcheck source=tools/building.sh
source "$(dirname "$0")/building.sh"

need_llvm libclang-rt-22-dev llvm-22 libgtest-dev libgmock-dev
configure_build fuzz -DCLISCRIPT_FUZZ=ON -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=Debug \
  -DCMAKE_CXX_FLAGS='-O1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'
run_build fuzz --target fuzz_parsers

# libFuzzer adds what it discovers to the first directory only, and leaves a failing input in the current one.
cd "$build_dir/fuzz"
mkdir -p corpus
exec tests/fuzz/fuzz_parsers -max_total_time="$seconds" -max_len=8192 -timeout=10 -print_final_stats=1 \
  -dict="$source_dir/tests/fuzz/tokens.dict" corpus "$source_dir/tests/fuzz/seeds" "$source_dir/tests/scripts"
