"""Finds the peers and builds the small programs that the benchmarks start."""

import os
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from errors import BenchError

BENCH_DIR = Path(__file__).resolve().parent
SOURCE_DIR = BENCH_DIR.parent.parent

# The programs under test. Under these names no shell or runner can use a built-in instead.
PROGRAMS_UNDER_TEST = {"say": "echo", "show": "cat"}


def find_program(name: str) -> Path:
    path = shutil.which(name)
    if path is None:
        raise BenchError(f"{name} is not on PATH; ./dev bench installs it")
    return Path(path)


def run_untimed(*command: str | Path, env: Mapping[str, str] | None = None) -> str:
    """Runs a command that is not timed, and returns its output."""
    result = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise BenchError(f"{command[0]} failed:\n{result.stdout}{result.stderr}")
    return result.stdout


class Toolbox:
    """`bin` is the whole PATH of most runs: testscript is slower when it can find `go`."""

    def __init__(self, directory: Path) -> None:
        self.bin = directory / "bin"
        self.bin.mkdir()
        for name, program in PROGRAMS_UNDER_TEST.items():
            (self.bin / name).symlink_to(find_program(program))
        self.measure = self._compile("measure")
        self.stopwatch = self._compile("stopwatch")
        self.floor = self._compile("floor", "-static")

    def _compile(self, name: str, *extra_flags: str) -> Path:
        program = self.bin / name
        source = BENCH_DIR / "programs" / f"{name}.c"
        flags = ["-O2", "-D_GNU_SOURCE", "-Wall", "-Wextra", "-Werror", *extra_flags]
        run_untimed(find_program("cc"), *flags, "-o", program, source)
        return program

    def build_go_test_binary(self) -> Path:
        """Built on first use, from Debian's copy of the library, so with no network."""
        program = self.bin / "scripts.test"
        if not program.exists():
            source = BENCH_DIR / "gotest" / "scripts_test.go"
            env = os.environ | {
                "GO111MODULE": "off",
                "GOPATH": "/usr/share/gocode",
                "CGO_ENABLED": "0",
            }
            run_untimed(find_program("go"), "test", "-c", "-o", program, source, env=env)
        return program
