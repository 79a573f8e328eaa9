# shellcheck shell=bash
# Installs the dependencies of the development scripts. Source it; everything it downloads goes under $build_dir.

source_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_dir=${CLISCRIPT_BUILD_DIR:-$source_dir/build}
tools_dir=${CLISCRIPT_TOOLS_DIR:-$build_dir/tools}

# report_skipped DESCRIPTION: reports a check that cannot run. CI must run every check, so there it is an error.
report_skipped() {
  if [[ ${CI:-} == true ]]; then
    echo "error: CI=true, but this would be skipped: $1" >&2
    exit 1
  fi
  echo "Skipped: $1" >&2
}

# need_debian PACKAGE...: installs those that are missing. Without apt it only names them.
need_debian() {
  if ! command -v apt-get >/dev/null; then
    echo "This system has no apt. Assuming that it has its equivalents of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing missing packages: ${missing[*]}" >&2
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "error: there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
      exit 1
    fi
    as_root=(sudo)
  fi
  # One unreachable repository fails the update, though the packages may all be in the others.
  "${as_root[@]}" apt-get -qq update >&2 || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq -o DPkg::Lock::Timeout=300 install --no-install-recommends "${missing[@]}" >/dev/null
}

# need_conda PREFIX_NAME SPEC...: creates the conda-forge prefix $tools_dir/PREFIX_NAME. Fails if it cannot,
# so that the caller can skip what needs it.
need_conda() {
  local prefix=$tools_dir/$1
  shift
  [[ -f $prefix/specs && $(<"$prefix/specs") == "$*" ]] && return
  command -v micromamba >/dev/null || return
  echo "Installing from conda-forge into $prefix: $*" >&2
  rm -rf "$prefix"
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2 &&
    echo "$*" >"$prefix/specs"
}

# need_conda_compiler NAME: installs mingw, arm64 or zig, and appends it to PATH. Fails if it cannot.
need_conda_compiler() {
  case $1 in
    mingw) need_conda mingw gxx_win-64=15.2 ;;
    arm64) need_conda arm64 gxx_linux-aarch64=15.2 ;;
    zig) need_conda zig zig=0.15.2 ;;
  esac && PATH=$PATH:$tools_dir/$1/bin
}

# need_llvm PACKAGE...: installs Clang 22 and these Debian packages, and puts LLVM 22 on PATH under its plain names.
need_llvm() {
  need_debian clang-22 "$@"
  PATH=/usr/lib/llvm-22/bin:$PATH
}

# need_library_sources: unpacks Debian's sources of the runner's libraries into $tools_dir/sources, and sets
# the array library_source_flags to the CMake arguments that build from them with no download.
need_library_sources() {
  local library sources=$tools_dir/sources
  library_source_flags=()
  for library in pcre2 libvterm cmark utfcpp cxxopts nlohmann_json; do
    [[ -d $sources/$library ]] || fetch_library_sources "$sources"
    library_source_flags+=("-DFETCHCONTENT_SOURCE_DIR_${library^^}=$sources/$library")
  done
}

# Runs apt on a private copy of its state, with source repositories switched on, so the machine's is untouched.
fetch_library_sources() (
  set -e
  need_debian dpkg-dev libcxxopts-dev libutfcpp-dev
  echo "Fetching Debian's sources of PCRE2, libvterm, cmark and nlohmann-json into $1" >&2
  rm -rf "$1" "$1.partial"
  mkdir -p "$1.partial"/{apt/lists/partial,unpacked/{cxxopts/include,utfcpp}}
  cd "$1.partial/apt"
  # shellcheck disable=SC2016 # apt's own placeholders
  apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Component: main' \
    'Identifier: Packages' | grep -E '/(debian|ubuntu)[^/]*/ ' | sort -u >sources.list
  apt=(apt-get -qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD" -o "APT::Sandbox::User=$(id -un)")
  "${apt[@]}" update
  "${apt[@]}" source --download-only pcre2 libvterm cmark nlohmann-json3 >/dev/null
  dpkg-source -q --no-check --no-copy --extract pcre2_*.dsc ../unpacked/pcre2 >/dev/null
  dpkg-source -q --no-check --no-copy --extract libvterm_*.dsc ../unpacked/libvterm >/dev/null
  dpkg-source -q --no-check --no-copy --extract cmark_*.dsc ../unpacked/cmark >/dev/null
  dpkg-source -q --no-check --no-copy --extract nlohmann-json3_*.dsc ../unpacked/nlohmann_json >/dev/null
  # These two consist of their headers.
  cp -r /usr/include/utf8cpp ../unpacked/utfcpp/source
  cp /usr/include/cxxopts.hpp ../unpacked/cxxopts/include
  mv ../unpacked "$1"
  rm -rf "$1.partial"
)
