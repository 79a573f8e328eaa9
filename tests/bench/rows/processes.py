"""The runner's overhead when it connects processes."""

from collections.abc import Iterator
from dataclasses import replace

from context import Context
from inputs import format_txtar, generate_lines, join_lines
from invocations import format_program_option, make_cliscript_invocation, make_shell_invocation
from results import compare_memory, compare_times, format_duration
from timing import Invocation, measure_alternately
from toolbox import find_program


def measure_pipeline(context: Context) -> Iterator[str]:
    size = context.scale_size(2_000_000_000)
    stages = f"head -c {size} /dev/zero | cat | wc -c"
    script = context.write("pipeline.txtar", format_txtar([f"exec {stages}", f"stdout '^{size}$'"]))
    runner = replace(make_cliscript_invocation(context, script), needs_system_path=True)
    ours, peer = measure_alternately(context, runner, make_shell_invocation("`sh`", stages, f"^{size}$"))
    yield compare_times(f"{size / 1e9:g} GB through three stages", ours, peer)
    yield compare_memory(ours, peer)


def measure_dialogue(context: Context) -> Iterator[str]:
    """The program numbers each line, so that a reply differs from the terminal's echo."""
    phrases = generate_lines(context.random, context.scale_size(5000))
    commands = ["exec -interactive -tty show -n &peer&"]
    tcl = ["log_user 0", "spawn show -n", "expect_after default {exit 1}"]
    for number, phrase in enumerate(phrases, 1):
        commands += [f"send peer {phrase}", rf"expect peer '{number}\t{phrase}'"]
        tcl += [rf'send "{phrase}\r"', rf'expect -exact "{number}\t{phrase}"']
    script = context.write("dialogue.txtar", format_txtar([*commands, "send -eof peer", "wait peer"]))
    program = context.write("dialogue.exp", join_lines([*tcl, "puts finished"]))
    expect = Invocation("expect", [find_program("expect"), program], expected_output="^finished$")
    costs = measure_alternately(context, make_cliscript_invocation(context, script), expect)
    yield compare_times(f"{len(phrases):,} exchanges on a terminal", *costs)


def measure_launcher(context: Context) -> Iterator[str]:
    """A shell starts the program under test many times, by its name or by its path."""
    start_count = context.scale_size(1000)

    def make_invocation(name: str, program: str) -> Invocation:
        commands = [f"exec {find_program('sh')} starts", f"stdout -count={start_count} '^started$'"]
        files = {"starts": join_lines([f"{program} started"] * start_count)}
        script = context.write(f"{name}.txtar", format_txtar(commands, files))
        return replace(
            make_cliscript_invocation(context, script, format_program_option(context, "say")), name=name
        )

    costs = measure_alternately(
        context, make_invocation("by name", "say"), make_invocation("started directly", '"$SAY_EXE"')
    )
    ours, direct = (replace(cost, seconds=cost.seconds / start_count) for cost in costs)
    overhead = format_duration(ours.seconds - direct.seconds)
    yield compare_times(f"A program started by name through the launcher: {overhead} more", ours, direct)
