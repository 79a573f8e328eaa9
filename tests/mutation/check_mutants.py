"""Injects seeded faults into the programs of passing scripts, and checks that each such mutant fails."""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from random import Random

import faults
import oracle
import views
from faults import Mutant
from oracle import Invocation
from parsing import PROGRAMS, Script, Site, instrument_script
from required_coverage import REQUIRED_FAULTS

TEST_DIRECTORY = Path(__file__).resolve().parent
SOURCE_DIRECTORY = TEST_DIRECTORY.parents[1]
MANUAL_PAGES = ("goldens", "language", "markdown", "pipelines", "programs")
MANUAL_EXAMPLE = re.compile(r"^(`{3,})\w+ file=examples/(\S+)\n(.*?)^\1$", re.MULTILINE | re.DOTALL)
THREAD_COUNT = 4


@dataclass(frozen=True)
class Run:
    status: int
    report: str
    directory: Path


@dataclass(frozen=True)
class Harness:
    """Runs scripts with the injector in place of each program under test."""

    runner_command: list[str]
    root: Path

    def run_script(self, script: Script, mutant: Mutant | None = None) -> Run:
        directory = Path(tempfile.mkdtemp(dir=self.root, prefix="run-"))
        if mutant:
            invocation, injection = mutant.invocation, mutant.injection
            (directory / "plan").write_text(
                f"{invocation.site.get_id()}.{invocation.occurrence}\n"
                f"{injection.descriptor} {injection.offset} {injection.length}\n"
                f'{injection.action} {injection.number:d} "{injection.path}"\n'
            )
            (directory / "replacement").write_bytes(injection.replacement)
            (directory / "content").write_bytes(injection.content)
        arguments = [str(script.path)]
        if script.is_suite_setup():
            # The jobs' faults are detected after the test, by the suite teardown.
            (directory / "teardown.txtar").write_text("wait\n")
            (directory / "test.txtar").write_text("exists $SUITE_DIR\n")
            arguments = [
                f"--suite-setup={script.path}",
                f"--suite-teardown={directory}/teardown.txtar",
                f"{directory}/test.txtar",
            ]
        command = [*self.runner_command, f"--env=MUTATION_DIRECTORY={directory}", *arguments]
        result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        return Run(result.returncode, (result.stdout + result.stderr).decode(errors="replace"), directory)


def copy_scripts(root: Path) -> list[Script]:
    """Copies the scripts and command files to `root`, and returns them."""
    starter = SOURCE_DIRECTORY / "templates/starter"
    shutil.copytree(starter / "tests/scripts", root / "starter")
    shutil.copy(starter / "README.md", root / "starter")
    for name in ("scripts", "commands", "suite"):
        shutil.copytree(TEST_DIRECTORY / name, root / name)
    for page in MANUAL_PAGES:
        (root / page).mkdir()
        for _, name, text in MANUAL_EXAMPLE.findall((SOURCE_DIRECTORY / f"docs/{page}.md").read_text()):
            if "cliscript: xfail" not in text:
                (root / page / name).write_text(text)
    return [
        Script(path, path.read_text()) for path in sorted(root.rglob("*")) if path.suffix in (".txtar", ".md")
    ]


def load_invocations(run: Run, sites: list[Site]) -> Iterator[Invocation]:
    for site in sites:
        count = len(list(run.directory.glob(f"{site.get_id()}.*")))
        # The number of reruns depends on timing, and await accepts a wrong status in one.
        for occurrence in range(min(count, 1) if "-rerun" in site.script.text else count):
            record = run.directory / f"{site.get_id()}.{occurrence}"
            # A program that a signal terminated has no exit at which to inject a fault.
            if not (record / "status").exists():
                continue
            entries = (record / "environment").read_text(errors="replace").split("\0")[:-1]
            variables = dict(entry.split("=", 1) for entry in entries)
            streams = {int(path.name): path.read_bytes() for path in sorted(record.glob("[12]"))}
            yield Invocation(site, occurrence, occurrence == count - 1, variables, views.Output(streams))


def generate_mutants(invocation: Invocation, local_commands: set[str], seed: int) -> Iterator[Mutant]:
    site = invocation.site
    random = Random(f"{seed} {site.get_id()} {invocation.occurrence}")
    checks = oracle.CheckFinder(invocation, local_commands).find_checks()
    for check in checks:
        if not check.is_retried and not check.accepts(invocation.output):
            location = f"{site.script.path}:{check.line.number}"
            sys.exit(f"{location}: the oracle rejects the unmutated {invocation.output}")
    yield from faults.generate_exit_mutants(invocation, random)
    # The jobs of this test's own scripts exit without a signal.
    yield from faults.generate_output_mutants(
        invocation, checks, site.script.path.parent.name == "scripts", random
    )
    yield from faults.generate_file_mutants(invocation, random)


def select_mutants(candidates: list[tuple[Script, Mutant]], seed: int) -> list[tuple[Script, Mutant]]:
    """Covers each fault in each script and in each set of contexts, and each action at each check."""
    selected = []
    covered: set[tuple[str, str]] = set()
    for script, mutant in Random(seed).sample(candidates, len(candidates)):
        keys = {(mutant.fault, str(script.path)), (mutant.fault, str(sorted(mutant.contexts)))}
        if mutant.failing_line and mutant.failing_line is not mutant.invocation.site.line:
            keys.add((mutant.injection.action, f"{script.path}:{mutant.failing_line.number}"))
        if not keys <= covered:
            covered |= keys
            selected.append((script, mutant))
    return selected


def find_verdict_error(mutant: Mutant, run: Run) -> str | None:
    if not (run.directory / "injected").exists():
        return "the fault was not injected"
    if run.status != 1:
        return (
            "the mutant survived" if run.status == 0 else f"the runner exited with {run.status}, expected 1"
        )
    # Only the report's message counts, since the rest echoes the script. Its last location is the innermost.
    failure = re.search(r"^(?:\S+: in )*(\S+?)(?::(\d+))?: (.*)", run.report, re.MULTILINE)
    if not failure or not re.search(mutant.reason, failure[3]):
        return f"the message does not match '{mutant.reason}'"
    if line := mutant.failing_line:
        numbers = range(line.number, line.number + len(line.transcript or []) + 1)
        if (
            Path(failure[1]).name != mutant.invocation.site.script.path.name
            or int(failure[2] or 0) not in numbers
        ):
            return f"the failure is not at line {line.number}"
    return None


def check_mutant(harness: Harness, script: Script, mutant: Mutant) -> str | None:
    run = harness.run_script(script, mutant)
    if (error := find_verdict_error(mutant, run)) is None:
        return None
    site = mutant.invocation.site
    return (
        f"{site.script.path.relative_to(harness.root)}:{site.line.number}: {mutant.fault}: {error}\n"
        f"stage {site.stage_index + 1}, occurrence {mutant.invocation.occurrence + 1}, {mutant.injection}\n"
        f"{run.report}"
    )


def find_coverage_errors(mutants: list[Mutant]) -> list[str]:
    covered = {(context, mutant.fault) for mutant in mutants for context in mutant.contexts}
    return [
        f"no mutant has the fault '{fault}' in the context '{context}'"
        for context, required_faults in REQUIRED_FAULTS.items()
        for fault in sorted(required_faults)
        if (context, fault) not in covered
    ]


def check_scripts(harness: Harness, seed: int, pool: ThreadPoolExecutor) -> list[str]:
    files = copy_scripts(harness.root)
    sites = [site for file in files for site in instrument_script(file)]
    local_commands = {file.path.stem for file in files if "local" in file.get_directives()}
    scripts = [
        file
        for file in files
        if file.path.parent.name != "commands" and any(site.script is file for site in sites)
    ]
    errors = []
    candidates = []
    for script, run in zip(scripts, pool.map(harness.run_script, scripts), strict=True):
        if run.status != 0:
            errors.append(f"{script.path.relative_to(harness.root)}: fails without a fault\n{run.report}")
            continue
        for invocation in load_invocations(run, sites):
            candidates += [(script, mutant) for mutant in generate_mutants(invocation, local_commands, seed)]
    selected = select_mutants(candidates, seed)
    errors += filter(None, pool.map(lambda pair: check_mutant(harness, *pair), selected))
    mutants = [mutant for _, mutant in selected]
    print(f"seed {seed}: {len(mutants)} of {len(candidates)} mutants of {len(scripts)} scripts")
    for fault, count in Counter(mutant.fault for mutant in mutants).most_common():
        print(f"{count:5} {fault}")
    return errors + find_coverage_errors(mutants)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("runner", "injector", *PROGRAMS):
        parser.add_argument(f"--{name}", type=lambda path: Path(path).resolve(), required=True)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="mutation-") as root, ThreadPoolExecutor(THREAD_COUNT) as pool:
        # With one job, the cases of a table run in a fixed order.
        command = [str(arguments.runner), "--no-stack", "--jobs=1", f"--commands={root}/commands"]
        for name in PROGRAMS:
            command.append(f"--program={name}={arguments.injector}")
            command.append(f"--env=MUTATION_PROGRAM_{name}={getattr(arguments, name)}")
        errors = check_scripts(Harness(command, Path(root)), arguments.seed, pool)
    for error in errors:
        print(f"\nerror: {error}")
    return 1 if errors else 0


if __name__ == "__main__":
    sys.exit(main())
