#!/usr/bin/env python3
"""Checks that the runner's includes follow its layers, and that only os/ has platform-specific code."""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# The directories of the runner, from the lowest layer up. A directory may include those of lower layers.
LAYERS = [
    ("base",),
    ("parse", "text", "os"),
    ("core",),
    ("terminal",),
    ("process", "launcher", "golden", "report"),
    ("engine",),
    ("commands",),
    ("update", "debug", "analysis", "suite"),
    ("cli", "lsp"),
]
LAYER_INDEX = {directory: index for index, layer in enumerate(LAYERS) for directory in layer}

# The allowed includes within a layer, as (including directory, included directory).
PEER_INCLUDES = {("process", "launcher"), ("update", "analysis"), ("cli", "lsp")}

# Directories that only one other directory may include.
SOLE_INCLUDER = {"report": "cli"}

# A pattern for a library's headers, and the only directory that may include them, or None for any directory.
LIBRARIES = {
    r"pcre2\.h": "text",
    r"utf8(/.*)?\.h": "text",
    r"vterm(_\w+)?\.h": "terminal",
    r"cmark(_\w+)?\.h": "parse",
    r"cxxopts\.hpp": "cli",
    r"nlohmann/.*": None,
}

INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^>"]+)[>"]')
STANDARD_HEADER = re.compile(r"[a-z_]+")
PLATFORM_CONDITION = re.compile(
    r"\s*#\s*(?:el)?if.*?\b(_*(?:WIN(?:32|64)|linux|unix|APPLE|MACH|\w+BSD|DragonFly|sun|CYGWIN|MINGW\d+"
    r"|MSC_VER|GLIBC|ANDROID|POSIX_\w+)_*)\b"
)


def get_directory(path: str) -> str:
    """Returns the first component of `path`. Files in the root, such as main.cpp, count as cli/."""
    return path.split("/")[0] if "/" in path else "cli"


def is_allowed_include(including: str, included: str) -> bool:
    if including == included or (including, included) in PEER_INCLUDES:
        return True
    if included in SOLE_INCLUDER:
        return including == SOLE_INCLUDER[included]
    return included in LAYER_INDEX and LAYER_INDEX[included] < LAYER_INDEX[including]


def check_project_header(directory: str, header: str) -> str | None:
    if directory != "os" and re.match(r"os/.+/", header):
        return f"only os/ may include {header}, which is platform-specific"
    if is_allowed_include(directory, get_directory(header)):
        return None
    return f"{directory}/ may not include {header}"


def check_external_header(directory: str, header: str) -> str | None:
    for pattern, owner in LIBRARIES.items():
        if re.fullmatch(pattern, header):
            return None if owner in (None, directory) else f"only {owner}/ may include the library {header}"
    if directory == "os" or STANDARD_HEADER.fullmatch(header):
        return None
    return f"only os/ may include {header}, which is neither ours nor standard C++"


def check_line(root: Path, source: str, line: str) -> str | None:
    """Returns an error message for `line` of the file `source`, which is relative to `root`, or None."""
    directory = get_directory(source)
    if include := INCLUDE.match(line):
        delimiter, name = include.groups()
        search_path = [(root / source).parent, root] if delimiter == '"' else [root]
        for search_directory in search_path:
            header = (search_directory / name).resolve()
            if header.is_file() and header.is_relative_to(root):
                return check_project_header(directory, header.relative_to(root).as_posix())
        return check_external_header(directory, name)
    if directory != "os" and (condition := PLATFORM_CONDITION.match(line)):
        return f"only os/ may test the platform macro {condition[1]}"
    return None


def find_errors(root: Path, sources: list[Path]) -> Iterator[str]:
    resolved_root = root.resolve()
    for path in sources:
        source = path.relative_to(root).as_posix()
        if get_directory(source) not in LAYER_INDEX:
            yield f"{path}:1: {get_directory(source)}/ is not in LAYERS"
            continue
        for line_number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), start=1):
            if error := check_line(resolved_root, source, line):
                yield f"{path}:{line_number}: {error}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="the runner's source directory")
    root: Path = parser.parse_args().root
    sources = sorted(path for path in root.rglob("*") if path.suffix in (".h", ".cpp"))
    if not sources:
        parser.error(f"no sources in {root}")
    errors = list(find_errors(root, sources))
    for error in errors:
        print(error)
    return 1 if errors else 0


if __name__ == "__main__":
    sys.exit(main())
