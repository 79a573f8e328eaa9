"""Describes the machine that the figures come from."""

import os
import platform
from pathlib import Path

from toolbox import find_program, run_untimed


def _get_processor_name() -> str:
    for line in run_untimed(find_program("lscpu"), env={"LC_ALL": "C"}).splitlines():
        if line.startswith("Model name:"):
            return line.partition(":")[2].strip()
    return platform.machine()


def describe_machine(work_directory: Path) -> str:
    cores = len(os.sched_getaffinity(0))
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    file_system = run_untimed(find_program("df"), "--output=fstype", work_directory).split()[-1]
    processor = _get_processor_name()
    return f"{processor}, {cores} cores, {memory:.0f} GiB; {system}; work directories on {file_system}"
