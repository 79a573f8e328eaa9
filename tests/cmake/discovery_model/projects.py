"""Generates random projects that use add_cli_script_tests(), and writes them to disk."""

import random
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import TypeVar

from model import Call, Script

DIRECTORY_NAMES = ["fixtures", "cli", "a b", "é", "x[1]", "v1.2", "n{2}"]
FILE_STEMS = ["a", "b", "fixtures", "slow-x", "t1", "c d", "v2.0"]
EXTENSIONS = [".txtar", ".txtar", ".txtar", ".txt", ".test.md", ".md"]
GLOBS = ["fixtures", "cli", "slow-*", "t?", "[!a]", "*.txt", "n{2}", "cli/*", "*/fixtures", "**/b", "v1.2/a"]
LABELS = ["ci", "slow", "db"]

Item = TypeVar("Item")


@dataclass
class Program:
    code: str  # Defines the target.
    argument: str  # Names the program in a call: a target, or a value of PROGRAMS.
    names: list[str]  # A script may start it by any of these.
    output: str
    file_name: str = ""  # The shell script that implements it, unless it is compiled.


@dataclass
class Project:
    programs: list[Program]
    files: dict[PurePosixPath, Script]
    late_paths: list[PurePosixPath]  # The files that are written after the project is configured.
    calls: list[Call]
    directory_labels: list[str]
    subdirectory_call_count: int  # That many calls, the last ones, are in a subdirectory.
    linked_directory: PurePosixPath | None


def generate_compiled_program(rng: random.Random, target: str) -> Program:
    choices = {
        "PREFIX": f"{target}-pre-",
        rng.choice(["OUTPUT_NAME", "RUNTIME_OUTPUT_NAME", "OUTPUT_NAME_DEBUG"]): f"{target}-out",
        "DEBUG_POSTFIX": "-d",
        "SUFFIX": ".bin",
    }
    properties = {name: value for name, value in choices.items() if rng.random() < 0.6}
    prefix, base_name, postfix, suffix = (properties.get(name, "") for name in choices)
    code = f"enable_language(C)\nadd_executable({target} main.c)\n"
    code += f'target_compile_definitions({target} PRIVATE OUTPUT="{target}")\n'
    code += "".join(
        f"set_property(TARGET {target} PROPERTY {name} {value})\n" for name, value in properties.items()
    )
    stem = prefix + (base_name or target)
    return Program(code, target, [target, stem + suffix, stem + postfix + suffix], target)


def generate_scripted_program(rng: random.Random, target: str) -> Program:
    file_name = target + rng.choice(["", ".sh", "-1.0"])
    path = f"${{PROJECT_SOURCE_DIR}}/bin/{file_name}"
    if rng.random() < 0.3:
        return Program("", f'"{target}={path}"', [target], target, file_name)
    location = rng.choice(["IMPORTED_LOCATION", "IMPORTED_LOCATION_DEBUG"])
    code = f"add_executable(Vendor::{target} IMPORTED)\n"
    code += f"set_property(TARGET Vendor::{target} PROPERTY IMPORTED_CONFIGURATIONS DEBUG)\n"
    code += f'set_property(TARGET Vendor::{target} PROPERTY {location} "{path}")\n'
    return Program(code, f"Vendor::{target}", [target, file_name], target, file_name)


def sample_up_to(rng: random.Random, items: list[Item], max_count: int) -> list[Item]:
    return rng.sample(items, rng.randint(0, min(max_count, len(items))))


def generate_files(rng: random.Random, programs: list[Program]) -> dict[PurePosixPath, Script]:
    directories = [PurePosixPath(name) for name in rng.sample(DIRECTORY_NAMES, 2)]
    directories += [rng.choice(directories) / rng.choice(DIRECTORY_NAMES) for _ in range(2)]
    directories.append(rng.choice(directories) / rng.choice(DIRECTORY_NAMES))
    files = {}
    for _ in range(rng.randint(8, 16)):
        program = rng.choice(programs)
        path = rng.choice(directories) / (rng.choice(FILE_STEMS) + rng.choice(EXTENSIONS))
        cases = ["one", "two"] if rng.random() < 0.15 else []
        files[path] = Script(rng.choice(program.names), program.output, sample_up_to(rng, LABELS, 2), cases)
    return files


def list_directories(paths: list[PurePosixPath]) -> list[PurePosixPath]:
    return sorted({parent for path in paths for parent in path.parents[:-1]})


def generate_call(rng: random.Random, index: int, files: dict[PurePosixPath, Script]) -> Call:
    directories = list_directories(list(files))
    call = Call(
        prefix=rng.choice([f"c{index}.", f"call {index}/", ""]),
        suffix=rng.choice(["", "", f".s{index}"]),
        labels=sample_up_to(rng, LABELS, 1),
        directories=sample_up_to(rng, directories, 2),
        scripts=sample_up_to(rng, list(files), 2),
        exclusions=sample_up_to(rng, GLOBS, 3),
    )
    if not call.directories and not call.scripts:
        call.directories = [rng.choice(directories)]
    if rng.random() < 0.3:
        call.commands = rng.choice(directories)
    setups = [
        path for path, script in files.items() if path.suffix == ".txtar" and not script.labels + script.cases
    ]
    if setups and rng.random() < 0.5:
        call.setup = rng.choice(setups)
    return call


def generate_project(rng: random.Random, is_compiled: bool) -> Project:
    generate_program = generate_compiled_program if is_compiled else generate_scripted_program
    programs = [generate_program(rng, "alpha"), generate_scripted_program(rng, "beta")]
    files = generate_files(rng, programs)
    late_paths = sample_up_to(rng, list(files), 3)
    early_files = {path: script for path, script in files.items() if path not in late_paths}
    calls = [generate_call(rng, index, early_files) for index in range(rng.randint(1, 3))]
    # COMMANDS compares real paths, which the model does not have.
    linkable = [
        directory
        for directory in list_directories(list(files))
        if not any(call.commands in directory.parents for call in calls)
    ]
    return Project(
        programs,
        files,
        late_paths,
        calls,
        directory_labels=sample_up_to(rng, ["everything"], 1),
        subdirectory_call_count=rng.randint(0, len(calls)),
        linked_directory=rng.choice([None, *linkable]),
    )


def format_call(call: Call, programs: list[Program], root: str) -> str:
    """Returns the CMake code of `call`, for a directory from which `root` leads to the project's root."""
    rooted_globs = [f"${{PROJECT_SOURCE_DIR}}/{glob}" for glob in call.exclusions if "/" in glob]
    keywords = {
        "DIRECTORY": [f"{root}{path}" for path in call.directories],
        "SCRIPTS": [f"{root}{path}" for path in call.scripts],
        "EXCLUDE": [*call.exclusions, *(rooted_globs if root else [])],
        "COMMANDS": [f"{root}{call.commands}"] if call.commands else [],
        "SETUP": [f"{root}{call.setup}"] if call.setup else [],
        "LABELS": call.labels,
        "TEST_PREFIX": [call.prefix],
        "TEST_SUFFIX": [call.suffix],
    }
    arguments = [program.argument for program in programs if "=" not in program.argument]
    arguments += ["PROGRAMS", *(program.argument for program in programs if "=" in program.argument)]
    for keyword, values in keywords.items():
        if values:
            arguments += [keyword, *(f'"{value}"' for value in values)]
    return f"add_cli_script_tests({' '.join(arguments)})\n"


def write_file(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def write_shell_program(path: Path, output: str) -> None:
    write_file(path, f"#!/bin/sh\necho {output}\n")
    path.chmod(0o755)


def write_script(path: Path, script: Script) -> None:
    directives = [f"labels={label}" for label in script.labels]
    if script.cases:
        directives.append(f"each=CASE={','.join(script.cases)}")
    header = "".join(f"# cliscript: {directive}\n" for directive in directives)
    if path.suffix == ".md":
        header = f"<!-- cliscript\n{header}-->\n" if header else ""
        write_file(path, f"{header}```console\n$ {script.program_name}\n{script.expected_output}\n```\n")
    else:
        write_file(path, f"{header}exec {script.program_name}\nstdout '^{script.expected_output}$'\n")


def write_project(project: Project, source: Path, installed: Path) -> None:
    """Writes all but the late files to `source`, and a wrong program of each name to `installed`."""
    if project.linked_directory:
        link = source / project.linked_directory
        link.parent.mkdir(parents=True, exist_ok=True)
        (source / "link-target").mkdir(parents=True)
        link.symlink_to(source / "link-target")
    for path, script in project.files.items():
        if path not in project.late_paths:
            write_script(source / path, script)
    write_file(source / "main.c", "#include <stdio.h>\nint main(void) { puts(OUTPUT); }\n")
    for program in project.programs:
        if program.file_name:
            write_shell_program(source / "bin" / program.file_name, program.output)
        for name in program.names:
            write_shell_program(installed / name, "installed")

    split_index = len(project.calls) - project.subdirectory_call_count
    code = "cmake_minimum_required(VERSION 4.4)\nproject(Random NONE)\n"
    code += "find_package(CliScriptTests REQUIRED)\nenable_testing()\n"
    code += "".join(program.code for program in project.programs)
    code += "".join(format_call(call, project.programs, "") for call in project.calls[:split_index])
    code += "".join(
        f"set_property(DIRECTORY PROPERTY LABELS {label})\n" for label in project.directory_labels
    )
    write_file(source / "CMakeLists.txt", code + "add_subdirectory(nested)\n")
    nested_calls = (format_call(call, project.programs, "../") for call in project.calls[split_index:])
    write_file(source / "nested/CMakeLists.txt", "".join(nested_calls))
