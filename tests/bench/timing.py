"""Times commands alternately, and checks the verdict of every run."""

import os
import re
import shlex
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

from context import Context
from errors import BenchError

MAX_SHOWN_CHARACTERS = 2000


@dataclass(frozen=True)
class Invocation:
    name: str
    command: Sequence[str | Path]
    status: int = 0
    # A pattern that the output must match: a status alone does not show that anything ran.
    expected_output: str = ""
    needs_system_path: bool = False
    max_runs: int | None = None
    before_each_run: Callable[[], object] | None = None
    # The same command with the baseline runner, if there is one.
    baseline_command: Sequence[str | Path] | None = None


@dataclass(frozen=True)
class Cost:
    name: str
    seconds: float
    cpu_seconds: float
    peak_bytes: float
    # The time and the peak memory, each divided by the baseline's.
    baseline_time_ratio: float | None = None
    baseline_memory_ratio: float | None = None


def _make_environment(context: Context, invocation: Invocation) -> dict[str, str]:
    """The same for all, and free of the user's locale, compiler cache and CLISCRIPT_ settings."""
    path = [str(context.tools.bin)]
    if invocation.needs_system_path:
        path.append(os.defpath)
    temporary = context.directory / "tmp"
    temporary.mkdir(exist_ok=True)
    return {
        "PATH": os.pathsep.join(path),
        "HOME": str(context.directory),
        "TMPDIR": str(temporary),
    }


def _check_verdict(invocation: Invocation, status: int, output: str) -> None:
    if status != invocation.status:
        reason = f"exited with {status}, not {invocation.status}"
    elif not re.search(invocation.expected_output, output, re.MULTILINE):
        reason = f"printed nothing that matches {invocation.expected_output!r}"
    else:
        return
    command = shlex.join(map(str, invocation.command))[:MAX_SHOWN_CHARACTERS]
    if len(output) > 2 * MAX_SHOWN_CHARACTERS:
        output = f"{output[:MAX_SHOWN_CHARACTERS]}\n[...]\n{output[-MAX_SHOWN_CHARACTERS:]}"
    raise BenchError(f"{invocation.name} {reason}\n$ {command}\n{output}")


def run_once(context: Context, invocation: Invocation) -> Cost:
    if invocation.before_each_run:
        invocation.before_each_run()
    report = context.directory / "cost"
    log = context.directory / "output"
    with log.open("wb") as output:
        status = subprocess.call(
            [context.tools.measure, report, *invocation.command],
            cwd=context.directory,
            env=_make_environment(context, invocation),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    _check_verdict(invocation, status, log.read_text("utf-8", errors="replace"))
    seconds, cpu_seconds, kilobytes = map(float, report.read_text().split())
    return Cost(invocation.name, seconds, cpu_seconds, kilobytes * 1024)


def _get_median_cost(costs: Sequence[Cost]) -> Cost:
    return Cost(
        costs[0].name,
        median(cost.seconds for cost in costs),
        median(cost.cpu_seconds for cost in costs),
        median(cost.peak_bytes for cost in costs),
    )


def make_baseline(invocation: Invocation) -> Invocation | None:
    if invocation.baseline_command is None:
        return None
    return replace(invocation, name="the baseline", command=invocation.baseline_command)


def measure_alternately(context: Context, ours: Invocation, *peers: Invocation) -> tuple[Cost, ...]:
    """Returns the median costs. The runs alternate, so that load on the machine affects all equally."""
    os.sync()  # Otherwise the first runs would include writing the inputs to disk.
    baseline = make_baseline(ours)
    invocations = [ours, *peers, baseline] if baseline else [ours, *peers]
    samples: list[list[Cost]] = [[] for _ in invocations]
    for run_index in range(context.runs):
        for invocation, costs in zip(invocations, samples, strict=True):
            if invocation.max_runs is None or run_index < invocation.max_runs:
                costs.append(run_once(context, invocation))
    our_cost, *peer_costs = map(_get_median_cost, samples)
    if baseline:
        baseline_cost = peer_costs.pop()
        our_cost = replace(
            our_cost,
            baseline_time_ratio=our_cost.seconds / baseline_cost.seconds,
            baseline_memory_ratio=our_cost.peak_bytes / baseline_cost.peak_bytes,
        )
    return our_cost, *peer_costs
