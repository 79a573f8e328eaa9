#!/usr/bin/env bash
# ./dev lint [CHECK...]: runs the named checks, or all of them. It changes no source file.
set -euo pipefail

# shellcheck source=tools/building.sh
source "$(dirname "$0")/building.sh"
cd "$source_dir"

# list_files PATHSPEC...: prints the files in the checkout, committed or new, each followed by a NUL.
list_files() {
  git ls-files -z --cached --others --exclude-standard -- "$@"
}

# run_conda_linter COMMAND...
run_conda_linter() {
  if need_conda linters gersemi=0.24.0 ruff mypy actionlint; then
    PATH=$tools_dir/linters/bin:$PATH "$@"
  else
    report_skipped "the $check check, which needs micromamba to install its linter"
  fi
}

check_includes() {
  python3 -B tools/check_includes.py runner
}

check_clang-format() {
  list_files '*.c' '*.cpp' '*.h' | xargs -0 clang-format --dry-run --Werror
}

check_gersemi() {
  run_conda_linter xargs -0 gersemi --check --no-cache < <(list_files '*.cmake' '*CMakeLists.txt')
}

check_shellcheck() {
  list_files '*.sh' dev .ci/run | xargs -0 shellcheck --external-sources
}

check_actionlint() {
  run_conda_linter xargs -0 actionlint < <(list_files '.github/workflows/*')
}

check_ruff() {
  run_conda_linter ruff check --no-cache --quiet && run_conda_linter ruff format --no-cache --quiet --check
}

# The Python files of a directory import each other by bare name, so each directory is a separate program.
check_mypy() {
  run_conda_linter xargs -0 -n1 mypy --strict --no-error-summary --cache-dir="$build_dir/mypy" \
    < <(list_files '*.py' | xargs -0 dirname -z | sort -zu)
}

# run_extension_script SCRIPT: runs an npm script of the VS Code extension in a copy, to keep node_modules out of the
# sources.
run_extension_script() {
  if ! command -v npm >/dev/null; then
    report_skipped "the $check check, which needs Node.js 26"
    return
  fi
  local copy=$build_dir/lint/vscode
  mkdir -p "$copy"
  rm -rf "$copy/src"
  cp -r templates/editors/vscode/{src,*.json} "$copy"
  if ! cmp -s "$copy"/{package-lock.json,node_modules/installed-lock.json}; then
    npm --prefix "$copy" ci --engine-strict --ignore-scripts --no-audit --no-fund --loglevel=error >/dev/null || return
    cp "$copy"/{package-lock.json,node_modules/installed-lock.json}
  fi
  npm --prefix "$copy" run --silent "$1"
}

check_oxlint() {
  run_extension_script lint
}

check_tsc() {
  run_extension_script typecheck
}

cxx_flags=(-std=c++23 -Irunner -isystem /usr/include/utf8cpp -DCLISCRIPT_VERSION='""' -DPROBE_PATH='""'
  -DREGEX_CASES='""' -DFINDS_DAEMONS=true -DPCRE2_CODE_UNIT_WIDTH=8 -DCXXOPTS_NO_REGEX)

# Unity builds and precompiled headers hide a missing include, so this check parses each source of the runner alone.
# libc++ has the fewest transitive includes. With Clang modules its headers are parsed only once, which is quicker but
# also stricter: the headers of cxxopts and nlohmann-json fail. So a source that fails is parsed again without modules.
check_missing-includes() {
  # shellcheck disable=SC2016 # expanded by the inner shell
  list_files 'runner/*.cpp' ':!runner/os/windows' |
    xargs -0 -P "$job_count" -n 1 sh -c '"$@" -fmodules 2>/dev/null || "$@"' sh clang++ -fsyntax-only -stdlib=libc++ \
      -fmodules-cache-path="$build_dir/lint/modules" -Wno-unused-command-line-argument "${cxx_flags[@]}"
}

# run_clang_tidy ARG...: runs clang-tidy on each file named on standard input.
run_clang_tidy() {
  xargs -0 -P "$job_count" -I{} clang-tidy {} --config-file=.clang-tidy --quiet \
    --extra-arg=-fno-caret-diagnostics "$@"
}

# run_clang_tidy_by_directory SYSTEM ARG...: runs clang-tidy on the C++ files named on standard input. Much of its time
# goes into the standard headers, so the files of one directory of the runner, and the unit tests, are included into
# one source each. The analyzer examines included sources only if that source's name contains UnifiedSource.
run_clang_tidy_by_directory() {
  local file unit_dir=$build_dir/lint/$1
  rm -rf "$unit_dir"
  mkdir -p "$unit_dir"
  {
    while IFS= read -r -d '' file; do
      # generic.cpp and no_confinement.cpp define the same functions as the Linux sources.
      if [[ ! $file =~ /(generic|no_confinement)\.cpp$ && $file =~ ^(runner/[^/]+|tests/unit)/ ]]; then
        echo "#include \"$source_dir/$file\"  // NOLINT(bugprone-suspicious-include)" \
          >>"$unit_dir/UnifiedSource-${BASH_REMATCH[1]#*/}.cpp"
      else
        printf '%s\0' "$file"
      fi
    done
    printf '%s\0' "$unit_dir"/*.cpp
  } | run_clang_tidy -- "${cxx_flags[@]}" "${@:2}"
}

# ranks.cpp needs MPICH's header, which only ./dev test installs.
check_clang-tidy() {
  list_files '*.cpp' ':!*windows*' ':!tests/real/mpich/ranks.cpp' | run_clang_tidy_by_directory posix
}

check_clang-tidy-c() {
  list_files '*.c' | run_clang_tidy -- -D_GNU_SOURCE
}

# Clang does not find the headers of this MinGW. /usr/include comes last, for the libraries.
check_clang-tidy-windows() {
  if ! need_conda_compiler mingw; then
    report_skipped "the $check check, which needs micromamba to install MinGW"
    return
  fi
  local headers sysroot
  headers=$(x86_64-w64-mingw32-g++ -print-file-name=include/c++)
  sysroot=$(x86_64-w64-mingw32-g++ -print-sysroot)
  list_files '*windows*.cpp' | run_clang_tidy_by_directory windows --target=x86_64-w64-mingw32 -nostdlibinc \
    -isystem "$headers" -isystem "$headers/x86_64-w64-mingw32" -idirafter "$sysroot/usr/include" \
    -idirafter /usr/include
}

# .ci/run names each of these.
checks=(includes clang-format gersemi shellcheck actionlint ruff mypy oxlint tsc clang-tidy-c clang-tidy
  clang-tidy-windows missing-includes)
for check; do
  if ! declare -F "check_$check" >/dev/null; then
    echo "error: there is no check '$check'. The checks are: ${checks[*]}" >&2
    exit 2
  fi
done
(($# == 0)) || checks=("$@")

need_llvm clang-format-22 clang-tidy-22 libc++-22-dev libc++abi-22-dev
need_debian git python3 shellcheck libgtest-dev libgmock-dev
failed_checks=()
for check in "${checks[@]}"; do
  echo "== $check"
  "check_$check" || failed_checks+=("$check")
done
if ((${#failed_checks[@]})); then
  echo "Failed: ${failed_checks[*]}" >&2
  exit 1
fi
