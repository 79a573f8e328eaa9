"""Measured results, and the lines of the Markdown tables that show them."""

from collections.abc import Callable, Iterable

from timing import Cost


def format_duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def format_megabytes(size: float) -> str:
    return f"{size / 1e6:.1f} MB"


def format_table_line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _format_comparison(
    work: str,
    ours: float,
    peer: str,
    theirs: float,
    unit: Callable[[float], str],
    baseline_ratio: float | None,
) -> str:
    ratio = ours / theirs
    cells = [work, unit(ours), peer, unit(theirs), f"{ratio:.{3 if ratio < 0.1 else 2}f}"]
    if baseline_ratio is not None:
        cells.append(f"{baseline_ratio:.2f}")
    return format_table_line(cells)


def compare_times(work: str, ours: Cost, peer: Cost) -> str:
    return _format_comparison(
        work, ours.seconds, peer.name, peer.seconds, format_duration, ours.baseline_time_ratio
    )


def compare_memory(ours: Cost, peer: Cost) -> str:
    return _format_comparison(
        "The same, peak memory",
        ours.peak_bytes,
        peer.name,
        peer.peak_bytes,
        format_megabytes,
        ours.baseline_memory_ratio,
    )
