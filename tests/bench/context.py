"""The settings that every row receives."""

from dataclasses import dataclass
from pathlib import Path
from random import Random

from toolbox import Toolbox

JOBS = 2


@dataclass(frozen=True)
class Context:
    runner: Path
    baseline: Path | None
    tools: Toolbox
    directory: Path
    random: Random
    runs: int
    smoke: bool

    def scale_size(self, full: int) -> int:
        return max(full // 100, 2) if self.smoke else full

    def write(self, name: str, text: str) -> Path:
        path = self.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path
