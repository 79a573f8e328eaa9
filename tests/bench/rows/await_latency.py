"""The latency and the CPU usage of `await`."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median

from context import Context
from inputs import format_txtar
from invocations import make_cliscript_invocation
from results import format_duration, format_table_line
from timing import Cost, Invocation, make_baseline, run_once

FORMS = {
    "await exists": ["await exists started"],
    "await -job": ["await -job=watch stdout started"],
    "await exec": ["await exec stopwatch read"],
    "await -rerun": ["? exec stopwatch read", "await -rerun stdout started"],
}


def _measure_latencies(context: Context, invocation: Invocation, log: Path) -> tuple[list[float], Cost]:
    cost = run_once(context, invocation)
    latencies = [float(line) for line in log.read_text().split()]
    log.unlink()
    return latencies, cost


def measure_await(context: Context) -> Iterator[str]:
    """The latency includes starting the program that stops the watch."""
    log = context.directory / "latencies"
    for form, wait in FORMS.items():
        commands = []
        for _ in range(context.runs):
            # Uneven delays, so that no polling interval is always favoured.
            delay = context.scale_size(context.random.randint(100, 1000))
            commands += [
                f"? exec stopwatch start {delay} &watch&",
                *wait,
                f"exec stopwatch stop '{log}'",
                "kill watch",
                "wait watch",
                "rm started",
            ]
        script = context.write("await.txtar", format_txtar(commands))
        ours = make_cliscript_invocation(context, script)
        latencies, cost = _measure_latencies(context, ours, log)
        cpu_usage = cost.cpu_seconds / cost.seconds
        cells = [
            f"`{form}`",
            format_duration(median(latencies)),
            format_duration(max(latencies)),
            f"{cpu_usage:.1%}",
        ]
        if baseline := make_baseline(ours):
            baseline_latencies, _ = _measure_latencies(context, baseline, log)
            cells.append(f"{median(latencies) / median(baseline_latencies):.2f}")
        yield format_table_line(cells)
