"""The command lines of the runner and its peers, and the output that each must print."""

from dataclasses import replace
from pathlib import Path

from context import Context
from timing import Invocation
from toolbox import find_program


def make_cliscript_invocation(context: Context, script: Path, *options: str) -> Invocation:
    # A hang should cost a minute, not the default ten.
    arguments: list[str | Path] = ["--timeout=1m", *options, script]
    return Invocation(
        "cliscript",
        [context.runner, *arguments],
        expected_output=r"^PASS",
        baseline_command=[context.baseline, *arguments] if context.baseline else None,
    )


def format_program_option(context: Context, program: str) -> str:
    """The option that makes one of the toolbox's programs the program under test."""
    return f"--program={program}={context.tools.bin / program}"


def make_testscript_invocation(script: Path, max_runs: int | None = None) -> Invocation:
    command = [find_program("testscript"), script]
    return Invocation("`testscript`", command, expected_output=r"^PASS", max_runs=max_runs)


def make_shell_invocation(name: str, line: str, expected_output: str) -> Invocation:
    return Invocation(
        name, [find_program("sh"), "-c", line], expected_output=expected_output, needs_system_path=True
    )


def expect_failure_at(line: int, invocation: Invocation) -> Invocation:
    return replace(invocation, status=1, expected_output=rf"\.txtar:{line}: ")
