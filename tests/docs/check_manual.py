"""check_manual.py SOURCE RUNNER: checks what running the manual's examples cannot.

The reference lists just what --help does, each link resolves, each page is in the README's table, and
each example script is run.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

FENCED_BLOCK = re.compile(r"^(`{3,}).*?^\1$", re.M | re.S)
FIRST_CELL = re.compile(r"^\| (`.*?`) \|", re.M)
OPTION = re.compile(r"--[a-z-]+")
# The examples on these pages need whole projects, so tests/cmake runs them.
PAGES_RUN_BY_CMAKE_TESTS = ("cmake.md", "dashboards.md")


def read_prose(page: Path) -> str:
    return FENCED_BLOCK.sub("", page.read_text())


def find_differences(kind: str, documented: set[str], actual: set[str]) -> Iterator[str]:
    yield from (f"the manual lacks the {kind} {item}" for item in actual - documented)
    yield from (f"the runner lacks the {kind} {item}" for item in documented - actual)


def compare_with_help(docs: Path, runner: str) -> Iterator[str]:
    options, commands = subprocess.check_output([runner, "--help"], text=True).split("\nCommands")
    usages = {
        cell.strip("`").replace("\\|", "|") for cell in FIRST_CELL.findall(read_prose(docs / "commands.md"))
    }
    yield from find_differences("command", usages, set(re.findall(r"\n(\S.*)", commands)))
    cells = " ".join(FIRST_CELL.findall(read_prose(docs / "runner.md")))
    yield from find_differences("option", set(OPTION.findall(cells)), set(OPTION.findall(options)))


def find_anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", read_prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def find_broken_links(page: Path) -> Iterator[str]:
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", read_prose(page)):
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in find_anchors(target)):
            yield f"{page.name} links to the missing {name}#{anchor}"


def find_unused_examples(page: Path) -> Iterator[str]:
    """A block with file= is only written, so the page must run that file or its top directory."""
    text = page.read_text()
    commands = re.findall(r"(?:^\$|\bexec) (?:.* )?cliscript (.*)", text, re.M)
    operands = set(" ".join(commands).split())
    # In the starter, ctest finds the scripts by itself.
    if "$ ctest" in text:
        operands.add("tests")
    for name in re.findall(r"^`{3,}(?:txtar|markdown)\b(?: file=)?(\S*)", text, re.M):
        if not name:
            yield f"{page.name} has an example without file=, which is never run"
        elif not {name, name.split("/")[0]} & operands:
            yield f"{page.name} never runs {name}"


def main() -> None:
    source = Path(sys.argv[1])
    readme = source / "README.md"
    manual = sorted((source / "docs").glob("*.md"))
    problems = list(compare_with_help(source / "docs", sys.argv[2]))
    problems += [
        f"README.md lacks {page.name}" for page in manual if f"(docs/{page.name})" not in read_prose(readme)
    ]
    for page in [readme, source / "CHANGELOG.md", *manual]:
        problems += find_broken_links(page)
        if page.name not in PAGES_RUN_BY_CMAKE_TESTS:
            problems += find_unused_examples(page)
    sys.exit("\n".join(problems) or None)


if __name__ == "__main__":
    main()
