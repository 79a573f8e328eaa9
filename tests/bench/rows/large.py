"""One script with a large input."""

import json
from collections.abc import Iterator

from context import Context
from inputs import (
    format_txtar,
    generate_file_tree,
    generate_lines,
    generate_log_lines,
    generate_records,
    join_lines,
)
from invocations import expect_failure_at, make_cliscript_invocation, make_testscript_invocation
from results import compare_memory, compare_times
from timing import Cost, Invocation, measure_alternately
from toolbox import find_program


def _format_show_command(context: Context, content: list[str]) -> str:
    """A command that prints `content`, which stays out of the archive as real output does."""
    return f"exec show '{context.write('output.txt', join_lines(content))}'"


def measure_equal_files(context: Context) -> Iterator[str]:
    size_in_megabytes = context.scale_size(800)
    block = context.random.randbytes(10**6)
    paths = [context.directory / name for name in ("first", "second")]
    for path in paths:
        with path.open("wb") as file:
            file.writelines([block] * size_in_megabytes)
    script = context.write("cmp.txtar", format_txtar(["cmp $SCRIPT_DIR/first $SCRIPT_DIR/second"]))
    ours, peer = measure_alternately(
        context,
        make_cliscript_invocation(context, script),
        Invocation("GNU `cmp`", [find_program("cmp"), *paths]),
    )
    for path in paths:
        path.unlink()
    yield compare_times(f"`cmp` of two {size_in_megabytes} MB files", ours, peer)
    yield compare_memory(ours, peer)


def measure_json_checks(context: Context) -> Iterator[str]:
    count = context.scale_size(200_000)
    content = json.dumps(generate_records(context.random, count))
    indices = context.random.sample(range(count), 5)
    checks = [f"json stdout /k{index}/id {index}" for index in indices]
    script = context.write("json.txtar", format_txtar([_format_show_command(context, [content]), *checks]))
    query = " and ".join(f".k{index}.id == {index}" for index in indices)
    jq = Invocation("one `jq` query", [find_program("jq"), query, "output.txt"], expected_output="^true$")
    costs = measure_alternately(context, make_cliscript_invocation(context, script), jq)
    yield compare_times(f"Five `json` checks on one {len(content) / 1e6:.0f} MB output", *costs)


def measure_pattern(context: Context) -> Iterator[str]:
    content = generate_lines(context.random, context.scale_size(100_000))
    number = context.random.randrange
    actual = [f"{number(1 << 32):x}: {line} took {number(1000)} ms" for line in content]
    expected = ["{{[0-9a-f]+}}: " + line + " took {{[0-9]+}} ms" for line in content]
    commands = [_format_show_command(context, actual), "cmp -pattern stdout expected"]
    script = context.write("pattern.txtar", format_txtar(commands, {"expected": join_lines(expected)}))
    checks = context.write("checks", "CHECK: " + "\nCHECK-NEXT: ".join(expected))
    peer = Invocation("FileCheck", [find_program("FileCheck"), "--input-file=output.txt", checks], max_runs=3)
    costs = measure_alternately(context, make_cliscript_invocation(context, script), peer)
    yield compare_times(f"`cmp -pattern`, {len(content):,} lines with two placeholders each", *costs)


def _measure_on_log(context: Context, log: list[str], checks: list[str]) -> tuple[Cost, ...]:
    script = context.write("log.txtar", format_txtar([_format_show_command(context, log), *checks]))
    return measure_alternately(
        context, make_cliscript_invocation(context, script), make_testscript_invocation(script, max_runs=3)
    )


def measure_output(context: Context) -> Iterator[str]:
    size = context.scale_size(44_000_000)
    log = generate_log_lines(context.random, size)
    warnings = sum(" WARN " in line for line in log)
    # What must be found comes last, so that every check reads all of the output.
    log += [
        f"digest {context.random.getrandbits(128):032x}",
        f"wrote {len(log)} records",
    ]
    checks = [
        "! stdout 'segmentation fault'",
        r"stdout '^wrote \d+ records$'",
        "! stdout 'FATAL|PANIC|ERROR'",
        "stdout '[0-9a-f]{32}'",
        f"stdout -count={warnings} ' WARN '",
    ]
    ours, peer = _measure_on_log(context, log, checks)
    yield compare_times(f"{size / 1e6:g} MB of output and five checks", ours, peer)
    yield compare_memory(ours, peer)


def measure_backtracking(context: Context) -> Iterator[str]:
    size = context.scale_size(10_000_000)
    check = "! stdout '(?s)INFO.*WARN.*[QZ]'"
    ours, peer = _measure_on_log(context, generate_log_lines(context.random, size), [check])
    yield compare_times(f"`{check}` on {size / 1e6:g} MB", ours, peer)


def _measure_failing_cmp(context: Context, count: int, changes: int) -> Iterator[str]:
    expected = generate_lines(context.random, count)
    actual = expected.copy()
    for index in context.random.sample(range(count), changes):
        actual[index] = actual[index].upper()
    commands = [_format_show_command(context, actual), "cmp stdout expected"]
    script = context.write("cmp.txtar", format_txtar(commands, {"expected": join_lines(expected)}))
    ours, peer = measure_alternately(
        context,
        expect_failure_at(2, make_cliscript_invocation(context, script)),
        expect_failure_at(2, make_testscript_invocation(script)),
    )
    # Above 1,000 lines testscript 1.9 prints the whole output and computes no diff.
    work = f"A failing `cmp` of {count:,} lines with {changes:,} changed"
    yield compare_times(work, ours, peer)


def measure_diff_of_few_changes(context: Context) -> Iterator[str]:
    return _measure_failing_cmp(context, context.scale_size(200_000), context.scale_size(200))


def measure_diff_of_every_line(context: Context) -> Iterator[str]:
    return _measure_failing_cmp(context, context.scale_size(200_000), context.scale_size(200_000))


def measure_archive(context: Context) -> Iterator[str]:
    files = generate_file_tree(context.random, context.scale_size(2000))
    script = context.write("archive.txtar", format_txtar([f"exec show {max(files)}"], files))
    ours, peer = measure_alternately(
        context, make_cliscript_invocation(context, script), make_testscript_invocation(script)
    )
    yield compare_times(f"An archive of {len(files):,} files", ours, peer)
