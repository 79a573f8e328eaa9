"""Times the runner against its peers, and prints the Markdown tables of docs/performance.md.

Exits 1 if a run gave the wrong verdict.
"""

import argparse
import shutil
import sys
import tempfile
import textwrap
from fnmatch import fnmatchcase
from pathlib import Path
from random import Random

import hardware
from context import Context
from errors import BenchError
from rows import TABLES
from toolbox import Toolbox

NAMES = [name for table in TABLES for name in table.rows]


def parse_runner_path(argument: str) -> Path:
    path = Path(argument).resolve()
    if shutil.which(path) is None:
        raise argparse.ArgumentTypeError(f"{argument} is not an executable file")
    return path


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description=__doc__,
        epilog=textwrap.fill(f"rows: {' '.join(NAMES)}", break_on_hyphens=False),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("--only", nargs="+", default=["*"], metavar="NAME", help="these rows; * is a wildcard")
    add(
        "--runs",
        type=int,
        default=7,
        metavar="N",
        help="default 7; slow ones get fewer",
    )
    add("--seed", type=int, default=1, metavar="N", help="for the inputs; default 1")
    add("--runner", type=parse_runner_path, metavar="PATH", help="use this installed runner and build none")
    add(
        "--baseline",
        type=parse_runner_path,
        metavar="PATH",
        help="also run every row with this installed runner",
    )
    add("--smoke", action="store_true", help="tiny inputs and one run, as a check")
    options = parser.parse_args()

    if options.runs < 1:
        parser.error("--runs must be at least 1")
    if options.runner is None:
        parser.error("--runner is missing")
    for pattern in options.only:
        if not any(fnmatchcase(name, pattern) for name in NAMES):
            parser.error(f"no row is named {pattern}; --help lists them")
    if options.smoke:
        options.runs = 1
    return options


def run_rows(options: argparse.Namespace, scratch: Path) -> bool:
    tools = Toolbox(scratch)
    print(f"Machine: {hardware.describe_machine(scratch)}.")
    if options.smoke:
        print("This is a smoke run: its figures mean nothing.")
    print(f"Seed {options.seed}; medians of up to {options.runs} runs.")

    all_passed = True
    for table in TABLES:
        names = [name for name in table.rows if any(fnmatchcase(name, p) for p in options.only)]
        if not names:
            continue
        print(f"\n### {table.title}\n\n{table.format_header(options.baseline is not None)}", flush=True)
        for name in names:
            directory = scratch / name
            directory.mkdir()
            # A generator for each row, so that --only does not change a row's input.
            random = Random(f"{options.seed} {name}")
            context = Context(
                options.runner, options.baseline, tools, directory, random, options.runs, options.smoke
            )
            try:
                for line in table.rows[name](context):
                    print(line, flush=True)
            except BenchError as error:
                print(f"bench: {name}: {error}", file=sys.stderr)
                all_passed = False
    return all_passed


def main() -> int:
    options = parse_options()
    with tempfile.TemporaryDirectory(prefix="bench-") as scratch:
        try:
            return 0 if run_rows(options, Path(scratch)) else 1
        except BenchError as error:
            sys.exit(f"bench: {error}")


if __name__ == "__main__":
    sys.exit(main())
