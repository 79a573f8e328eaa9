"""A reference implementation of docs/cmake.md: which tests a project has. Paths are relative to its root."""

from collections import Counter
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

OPTIONAL_EXTENSIONS = ("", ".txtar", ".txt", ".md", ".test.md")


class RejectedError(Exception):
    """cmake or ctest must fail, with this text in its message."""


@dataclass
class Script:
    program_name: str  # The name by which the script starts a program.
    expected_output: str  # What the right binary prints.
    labels: list[str]
    cases: list[str]


@dataclass
class Call:
    """The arguments of one add_cli_script_tests()."""

    prefix: str
    suffix: str
    labels: list[str]
    directories: list[PurePosixPath]
    scripts: list[PurePosixPath]
    exclusions: list[str] = field(default_factory=list)
    commands: PurePosixPath | None = None
    setup: PurePosixPath | None = None


@dataclass(frozen=True)
class Test:
    name: str
    path: PurePosixPath
    labels: frozenset[str]


def match_components(globs: tuple[str, ...], names: tuple[str, ...]) -> bool:
    """Returns whether `globs` match the first components of `names`."""
    if globs[0] == "**":
        return any(match_components(globs[1:], names[start:]) for start in range(len(names)))
    if not names:
        return False
    if len(globs) == 1:
        return any(fnmatchcase(names[0], globs[0] + extension) for extension in OPTIONAL_EXTENSIONS)
    return fnmatchcase(names[0], globs[0]) and match_components(globs[1:], names[1:])


def is_excluded(call: Call, directory: PurePosixPath, path: PurePosixPath) -> bool:
    """Applies EXCLUDE to `path`, which was found in `directory`."""
    for glob in call.exclusions:
        globs = tuple(glob.split("/"))
        if len(globs) == 1:
            bases, globs = [directory], ("**", glob)
        else:
            bases = [PurePosixPath(), *call.directories]
        subjects = (path.relative_to(base).parts for base in bases if base in path.parents)
        if any(match_components(globs, subject) for subject in subjects):
            return True
    return False


def is_command_file(call: Call, path: PurePosixPath) -> bool:
    return path.parent == call.commands and path.suffix == ".txtar"


def is_support_file(call: Call, path: PurePosixPath) -> bool:
    if path == call.setup or is_command_file(call, path):
        return True
    if call.commands is None:
        return False
    return call.commands in path.parents and not any(
        directory.is_relative_to(call.commands) for directory in call.directories
    )


def find_scripts(
    call: Call, directory: PurePosixPath, files: dict[PurePosixPath, Script]
) -> list[PurePosixPath]:
    """Returns the scripts in `directory`, before EXCLUDE applies."""
    return [
        path
        for path in files
        if directory in path.parents
        and (path.name.endswith((".txtar", ".test.md")) or (path.parent, path.suffix) == (directory, ".txt"))
        and not is_support_file(call, path)
    ]


def name_scripts(call: Call, files: dict[PurePosixPath, Script]) -> list[tuple[str, PurePosixPath]]:
    """Returns each script of `call`, with its test name before the affixes are added."""
    if any(path != call.setup and is_command_file(call, path) for path in call.scripts):
        raise RejectedError("COMMANDS makes it a command")
    entries = []
    for directory in call.directories:
        paths = [
            path for path in find_scripts(call, directory, files) if not is_excluded(call, directory, path)
        ]
        if not paths:
            raise RejectedError("no scripts found in DIRECTORY")
        entries += [(str(path.relative_to(directory).with_suffix("")), path) for path in paths]
    omitted = {call.setup, *(path for _, path in entries)}
    entries += [
        (path.stem, path)
        for path in call.scripts
        if path not in omitted and not is_excluded(call, path.parent, path)
    ]
    if not entries:
        raise RejectedError("no scripts found")
    return entries


def list_tests(calls: list[Call], files: dict[PurePosixPath, Script], labels: list[str]) -> list[Test]:
    """Returns the ctest entries, each of which also has `labels`. Raises RejectedError."""
    tests = []
    name_counts: Counter[str] = Counter()
    for call in calls:
        for stem, path in name_scripts(call, files):
            name_counts[call.prefix + stem + call.suffix] += 1
            all_labels = frozenset([*labels, *call.labels, *files[path].labels])
            stems = [f"{stem}/{case}" for case in files[path].cases] or [stem]
            tests += [Test(call.prefix + name + call.suffix, path, all_labels) for name in stems]
        if max(name_counts.values()) > 1:
            raise RejectedError("the same test name")
    return tests
