"""The commands, at a usual size and at ten times it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from context import Context
from inputs import format_txtar
from invocations import expect_failure_at, make_cliscript_invocation
from results import compare_times
from timing import Invocation, measure_alternately
from workloads import WORKLOADS, Workload

FACTOR = 10


def _make_invocation(context: Context, workload: Workload, size: int) -> Invocation:
    script = workload.generate(context.random, size)
    write = partial(context.write, f"{size}{script.suffix}", format_txtar(script.commands, script.files))
    invocation = make_cliscript_invocation(context, write(), *script.options)
    if script.fails_at_end:
        invocation = expect_failure_at(len(script.commands), invocation)
    # An update rewrites the script, so every run gets a fresh one.
    return replace(invocation, name=f"{size:,}", before_each_run=write, max_runs=3)


def _measure_growth(workload: Workload, context: Context) -> Iterator[str]:
    size = context.scale_size(workload.usual_size)
    large, usual = measure_alternately(
        context,
        _make_invocation(context, workload, size * FACTOR),
        _make_invocation(context, workload, size),
    )
    yield compare_times(workload.title.format(f"{size * FACTOR:,}"), large, usual)


ROWS: dict[str, Callable[[Context], Iterator[str]]] = {
    f"grow-{name}": partial(_measure_growth, workload) for name, workload in WORKLOADS.items()
}
