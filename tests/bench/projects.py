"""Small CMake projects like those of users. Each function configures one, and returns its ctest command."""

from dataclasses import replace
from pathlib import Path

from context import JOBS, Context
from inputs import join_lines
from suites import Suite
from timing import Invocation
from toolbox import find_program, run_untimed


def _quote(value: str | Path) -> str:
    return f"[==[{value}]==]"


def _configure_project(context: Context, name: str, suite: Suite, *body: str) -> Invocation:
    source = context.directory / f"{''.join(filter(str.isalnum, name))}-{suite.directory.name}"
    head = ["cmake_minimum_required(VERSION 4.4)", "project(bench NONE)", "enable_testing()"]
    context.write(f"{source.name}/CMakeLists.txt", join_lines([*head, *body]))
    run_untimed(find_program("cmake"), "-S", source, "-B", source / "build")
    return Invocation(
        name,
        [find_program("ctest"), "--test-dir", source / "build", f"-j{JOBS}"],
        expected_output=rf"^100% tests passed out of {suite.tests}$",
    )


def _configure_with_package(
    context: Context, suite: Suite, name: str, runner: Path, keywords: str = ""
) -> Invocation:
    """Uses the package that was installed with `runner`. Each call also gets `keywords`."""
    prefix = _quote(runner.parent.parent)
    program = _quote(context.tools.bin / suite.program)
    return _configure_project(
        context,
        name,
        suite,
        f"find_package(CliScriptTests REQUIRED PATHS {prefix} NO_DEFAULT_PATH)",
        f"add_executable({suite.program} IMPORTED)",
        f"set_property(TARGET {suite.program} PROPERTY IMPORTED_LOCATION {program})",
        *(
            f"add_cli_script_tests({suite.program} DIRECTORY {_quote(suite.directory / path)} {keywords})"
            for path in suite.call_directories
        ),
    )


def configure_with_our_function(context: Context, suite: Suite) -> Invocation:
    ours = _configure_with_package(context, suite, "cliscript", context.runner)
    if context.baseline is None:
        return ours
    return replace(
        ours, baseline_command=_configure_with_package(context, suite, "baseline", context.baseline).command
    )


def configure_with_suite_setup(context: Context, suite: Suite, setup: Path) -> Invocation:
    with_entries = replace(suite, tests=suite.tests + 2)
    keywords = f"SUITE_SETUP {_quote(setup)}"
    return _configure_with_package(context, with_entries, "suite fixture", context.runner, keywords)


def _configure_with_add_test(context: Context, suite: Suite, name: str, command: str) -> Invocation:
    """`command` is CMake code, in which ${script} is the script's path."""
    return _configure_project(
        context,
        name,
        suite,
        f"file(GLOB_RECURSE scripts {_quote(suite.directory / '*.txtar')})",
        "foreach(script IN LISTS scripts)",
        "  cmake_path(GET script STEM name)",
        f'  add_test(NAME "{suite.program}.${{name}}" COMMAND {command})',
        "endforeach()",
    )


def configure_with_other_runner(context: Context, suite: Suite, name: str, runner: Path) -> Invocation:
    return _configure_with_add_test(context, suite, name, f'{_quote(runner)} "${{script}}"')


def configure_with_plain_tests(context: Context, suite: Suite) -> Invocation:
    """Each test only starts the program."""
    program = _quote(context.tools.bin / suite.program)
    return _configure_with_add_test(context, suite, "plain `add_test` entries", f'{program} "${{script}}"')


def select_one_test(ctest: Invocation) -> Invocation:
    arguments = ["-R", "t7$"]
    return replace(
        ctest,
        command=[*ctest.command, *arguments],
        baseline_command=ctest.baseline_command and [*ctest.baseline_command, *arguments],
        expected_output="^100% tests passed out of 1$",
    )
