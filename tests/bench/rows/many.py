"""Many small tests, where start-up time dominates."""

from collections.abc import Iterator
from dataclasses import replace

import invocations
import projects
import suites
from context import JOBS, Context
from results import compare_times
from suites import Suite
from timing import Invocation, measure_alternately
from toolbox import find_program


def _measure_under_ctest(context: Context, suite: Suite) -> Iterator[str]:
    ours, testscript, floor = measure_alternately(
        context,
        projects.configure_with_our_function(context, suite),
        projects.configure_with_other_runner(context, suite, "`testscript`", find_program("testscript")),
        projects.configure_with_other_runner(context, suite, "the floor", context.tools.floor),
    )
    yield compare_times(f"{suite.title}, `ctest -j{JOBS}`", ours, testscript)
    yield compare_times("The same", ours, floor)


def _make_runner_invocation(context: Context, suite: Suite) -> Invocation:
    program = invocations.format_program_option(context, suite.program)
    ours = invocations.make_cliscript_invocation(context, suite.directory, f"-j{JOBS}", program)
    return replace(ours, expected_output=rf"\b{suite.tests} passed")


def _make_go_invocation(context: Context, suite: Suite) -> Invocation:
    options = [f"-test.parallel={JOBS}", f"-scripts={suite.directory}"]
    return Invocation(
        "the Go test binary", [context.tools.build_go_test_binary(), *options], expected_output=r"\APASS$"
    )


def _measure_as_directory(context: Context, suite: Suite, peer: Invocation | None = None) -> Iterator[str]:
    costs = measure_alternately(
        context, _make_runner_invocation(context, suite), peer or _make_go_invocation(context, suite)
    )
    yield compare_times(f"{suite.title}, `cliscript -j{JOBS} DIR`", *costs)


def measure_one_command_under_ctest(context: Context) -> Iterator[str]:
    return _measure_under_ctest(context, suites.write_one_command_suite(context))


def measure_ten_commands_under_ctest(context: Context) -> Iterator[str]:
    return _measure_under_ctest(context, suites.write_ten_command_suite(context))


def measure_one_command_as_directory(context: Context) -> Iterator[str]:
    return _measure_as_directory(context, suites.write_one_command_suite(context))


def measure_ten_commands_as_directory(context: Context) -> Iterator[str]:
    return _measure_as_directory(context, suites.write_ten_command_suite(context))


def measure_transcripts(context: Context) -> Iterator[str]:
    """cram runs one file at a time, so the second line gives each core a cram of its own."""
    ours, theirs = suites.write_transcript_suites(context)
    for name, count in (("cram", 1), (f"{JOBS} crams side by side", JOBS)):
        file_count = theirs.tests // count
        line = f"echo {theirs.directory.name}/*.t | xargs -P{count} -n{file_count} {find_program('cram3')}"
        expected_output = f"# Ran {file_count} tests, 0 skipped, 0 failed"
        yield from _measure_as_directory(
            context, ours, invocations.make_shell_invocation(name, line, expected_output)
        )


def measure_table(context: Context) -> Iterator[str]:
    cases, separate = suites.write_table_suites(context)
    costs = measure_alternately(
        context,
        projects.configure_with_our_function(context, cases),
        replace(projects.configure_with_our_function(context, separate), name=separate.title),
    )
    yield compare_times(f"{cases.title}, `ctest -j{JOBS}`", *costs)


def measure_suite_fixture(context: Context) -> Iterator[str]:
    suite = suites.write_one_command_suite(context)
    setup = context.write("suite-setup.txtar", f"port PORT\nexec {find_program('sleep')} 600 &\n")
    costs = measure_alternately(
        context,
        projects.configure_with_suite_setup(context, suite, setup),
        replace(
            projects.configure_with_our_function(context, suite), name="no fixture", baseline_command=None
        ),
    )
    yield compare_times(f"{suite.title} with `SUITE_SETUP`, `ctest -j{JOBS}`", *costs)


def measure_selection(context: Context) -> Iterator[str]:
    suite = suites.write_large_project_suite(context)
    ours = projects.configure_with_our_function(context, suite)
    plain = projects.configure_with_plain_tests(context, suite)
    costs = measure_alternately(context, *(projects.select_one_test(each) for each in (ours, plain)))
    yield compare_times(f"`ctest -R` for one of {suite.title}", *costs)


def measure_confinement(context: Context) -> Iterator[str]:
    """One script in one runner, as under ctest. Such short runs need many samples."""
    sampling = replace(context, runs=context.runs * 30, baseline=None)
    for title, suite in (
        ("one command", suites.write_one_command_suite(context)),
        ("ten commands", suites.write_ten_command_suite(context)),
    ):
        script = suite.directory / "t0.txtar"
        program = invocations.format_program_option(context, suite.program)
        confined = invocations.make_cliscript_invocation(sampling, script, program)
        unconfined = invocations.make_cliscript_invocation(sampling, script, program, "--unconfined")
        costs = measure_alternately(sampling, confined, replace(unconfined, name="`--unconfined`"))
        yield compare_times(f"A script of {title}, confined", *costs)
