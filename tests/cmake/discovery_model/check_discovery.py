"""Compares cmake, ctest and the runner with model.py on seeded random projects."""

import argparse
import dataclasses
import json
import os
import random
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

import model
import projects

GENERATORS = ["Ninja", "Unix Makefiles", "Ninja Multi-Config"]
COMPILED_PROJECT_COUNT = len(GENERATORS)
FILTERS: list[tuple[list[str], Callable[[model.Test], bool]]] = [
    ([], lambda _: True),
    (["-L", "^ci$"], lambda test: "ci" in test.labels),
    (["-LE", "^slow$"], lambda test: "slow" not in test.labels),
    (["-L", "everything"], lambda test: "everything" in test.labels),
    (["-R", "[ab]"], lambda test: bool(re.search("[ab]", test.name))),
    (["-E", "fixtures"], lambda test: "fixtures" not in test.name),
]


def assert_equal(description: str, actual: object, expected: object) -> None:
    if actual != expected:
        raise AssertionError(f"{description}\n  actual:   {actual}\n  expected: {expected}")


def predict_tests(project: projects.Project, has_late_files: bool) -> list[model.Test] | model.RejectedError:
    files = {
        path: script
        for path, script in project.files.items()
        if has_late_files or path not in project.late_paths
    }
    try:
        return model.list_tests(project.calls, files, project.directory_labels)
    except model.RejectedError as error:
        return error


class ProjectCheck:
    """Checks the project of one seed, in `directory`."""

    def __init__(self, arguments: argparse.Namespace, seed: int, directory: Path) -> None:
        self.arguments = arguments
        self.rng = random.Random(seed)
        self.generator = GENERATORS[seed % len(GENERATORS)]
        self.is_compiled = seed < COMPILED_PROJECT_COUNT
        self.directory = directory
        self.source = directory / "source"
        # Most random projects are rejected, so only every fifth may be.
        while True:
            self.project = projects.generate_project(self.rng, self.is_compiled)
            results = [predict_tests(self.project, has_late_files) for has_late_files in (False, True)]
            if seed % 5 == 4 or not any(isinstance(result, model.RejectedError) for result in results):
                break

    def run_command(self, *command: str | Path) -> subprocess.CompletedProcess[str]:
        environment = {"PATH": f"{self.directory / 'installed'}{os.pathsep}{os.environ['PATH']}"}
        environment |= {"TMPDIR": str(self.directory), "ALPHA_EXE": str(self.directory / "installed/alpha")}
        return subprocess.run(
            command, cwd=self.source, env=environment, capture_output=True, encoding="utf-8", check=False
        )

    def run_ctest(self, *options: str | Path) -> subprocess.CompletedProcess[str]:
        return self.run_command(self.arguments.ctest, "--test-dir", "../build", "-C", "Debug", *options)

    def run_from_build_directory(self, *options: str) -> subprocess.CompletedProcess[str]:
        runner = self.arguments.prefix / "bin/cliscript"
        return self.run_command(runner, "--build-dir", "../build", "--config", "Debug", *options)

    def check_status(self, result: subprocess.CompletedProcess[str], prediction: object = None) -> bool:
        """Checks that the command failed only if `prediction` is an error. Returns whether it succeeded."""
        is_rejected = isinstance(prediction, model.RejectedError)
        description = f"{result.args}\n{result.stdout}{result.stderr}"
        assert_equal(f"failure of {description}", result.returncode != 0, is_rejected)
        if is_rejected:
            assert_equal(f"'{prediction}' in {description}", str(prediction) in result.stderr, True)
        return not is_rejected

    def check_project(self) -> None:
        projects.write_project(self.project, self.source, self.directory / "installed")
        options = [
            "-G",
            self.generator,
            "-DCMAKE_BUILD_TYPE=Debug",
            f"-DCMAKE_PREFIX_PATH={self.arguments.prefix}",
        ]
        configure = self.run_command(self.arguments.cmake, "-S", ".", "-B", "../build", *options)
        if not self.check_status(configure, predict_tests(self.project, has_late_files=False)):
            return
        if self.is_compiled:
            self.check_status(
                self.run_command(self.arguments.cmake, "--build", "../build", "--config", "Debug")
            )
        for path in self.project.late_paths:
            projects.write_script(self.source / path, self.project.files[path])
        tests = predict_tests(self.project, has_late_files=True)
        listing = self.run_ctest("--show-only=json-v1")
        self.check_status(listing, tests)
        build_listing = self.run_from_build_directory("--list")
        self.check_status(build_listing, tests)
        if isinstance(tests, list):
            self.check_ctest_listing(listing.stdout, tests)
            names = sorted(build_listing.stdout.splitlines())
            assert_equal("the tests of --build-dir", names, sorted(test.name for test in tests))
            self.check_runner_listing(self.rng.choice(self.project.calls))
            self.check_index_selection(listing.stdout, tests)
            self.check_runs(tests)

    def check_ctest_listing(self, listing: str, tests: list[model.Test]) -> None:
        actual = []
        for entry in json.loads(listing)["tests"]:
            properties = {item["name"]: item["value"] for item in entry["properties"]}
            path = PurePosixPath(entry["command"][2]).relative_to(self.source)
            actual.append((entry["name"], path, sorted(properties.get("LABELS", []))))
        expected = [(test.name, test.path, sorted(test.labels)) for test in tests]
        assert_equal("ctest's tests", sorted(actual), sorted(expected))

    def check_runner_listing(self, call: model.Call) -> None:
        if not call.directories:
            return
        options = [
            f"--{name}={path}" for name, path in (("setup", call.setup), ("commands", call.commands)) if path
        ]
        runner = self.arguments.prefix / "bin/cliscript"
        result = self.run_command(runner, "--list", *options, *map(str, call.directories))
        self.check_status(result)
        expected = [
            [str(path), *(["--case", case] if case else [])]
            for directory in call.directories
            for path in model.find_scripts(call, directory, self.project.files)
            for case in self.project.files[path].cases or [""]
        ]
        actual = [shlex.split(line, comments=True) for line in result.stdout.splitlines()]
        assert_equal("the runner's tests", sorted(actual), sorted(expected))

    def check_run(self, options: list[str], tests: list[model.Test], failing_path: PurePosixPath) -> None:
        report = self.directory / "report.xml"
        options = [*options, f"-j{self.rng.choice([1, 3])}"]
        result = self.run_ctest("--output-junit", report, "--output-on-failure", *options)
        actual = [
            (case.get("name"), case.get("status")) for case in ElementTree.parse(report).iter("testcase")
        ]
        expected = [(test.name, "fail" if test.path == failing_path else "run") for test in tests]
        description = f"ctest {options}\n{result.stdout}{result.stderr}"
        assert_equal(f"results of {description}", sorted(actual), sorted(expected))
        has_failure = any(test.path == failing_path for test in tests)
        assert_equal(f"failure of {description}", result.returncode != 0, has_failure)

    def check_build_directory_run(self, tests: list[model.Test], failing_path: PurePosixPath) -> None:
        """Runs the tests that a filter or a script's path selects, without ctest's scheduler."""
        path = self.rng.choice(tests).path
        filters = [entry for entry in FILTERS if not {"-E", "-LE"} & set(entry[0])]
        filters.append(([str(path)], lambda test: test.path == path))
        options, is_selected = self.rng.choice([entry for entry in filters if any(map(entry[1], tests))])
        result = self.run_from_build_directory(f"-j{self.rng.choice([1, 3])}", *options)
        description = f"--build-dir {options}\n{result.stdout}{result.stderr}"
        selected = list(filter(is_selected, tests))
        passing_names = [test.name for test in selected if test.path != failing_path]
        actual = re.findall(r"^PASS (.*) \([^()]*\)$", result.stdout, re.M)
        assert_equal(f"passes of {description}", sorted(actual), sorted(passing_names))
        failure_count = len(selected) - len(passing_names)
        assert_equal(f"failures of {description}", result.stdout.count("\nrerun: "), failure_count)
        assert_equal(f"status of {description}", result.returncode, min(failure_count, 1))

    def check_index_selection(self, listing: str, tests: list[model.Test]) -> None:
        """Runs a random shard with -I, which selects by the index in `listing`."""
        start, stride = self.rng.randint(1, len(tests)), self.rng.randint(2, 4)
        names = [entry["name"] for entry in json.loads(listing)["tests"]][start - 1 :: stride]
        selected = [test for test in tests if test.name in names]
        self.check_run(["-I", f"{start},,{stride}"], selected, PurePosixPath())

    def check_runs(self, tests: list[model.Test]) -> None:
        """Makes one script fail, and runs ctest with a filter, and then with --rerun-failed."""
        options, is_selected = self.rng.choice([entry for entry in FILTERS if any(map(entry[1], tests))])
        selected = [test for test in tests if is_selected(test)]
        setups = {call.setup for call in self.project.calls}
        # The fallback is no script's path, so that nothing fails.
        failing_path = self.rng.choice(
            [test.path for test in selected if test.path not in setups] or [PurePosixPath()]
        )
        if failing_path in self.project.files:
            failing_script = dataclasses.replace(self.project.files[failing_path], expected_output="wrong")
            projects.write_script(self.source / failing_path, failing_script)
        self.check_run(options, selected, failing_path)
        self.check_build_directory_run(tests, failing_path)
        if failed := [test for test in selected if test.path == failing_path]:
            # Configuring again gives the late scripts other numbers.
            self.check_status(self.run_command(self.arguments.cmake, "../build"))
            self.check_run(["--rerun-failed"], failed, failing_path)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prefix", type=Path, required=True, help="where CliScriptTests is installed")
    parser.add_argument("--cmake", default="cmake")
    parser.add_argument("--ctest", default="ctest")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--seed-count", type=int, default=30)
    arguments = parser.parse_args()
    for seed in range(arguments.first_seed, arguments.first_seed + arguments.seed_count):
        with tempfile.TemporaryDirectory() as directory:
            check = ProjectCheck(arguments, seed, Path(directory).resolve())
            try:
                check.check_project()
            except AssertionError as error:
                print(f"seed {seed}, {check.generator}: {error}\n{check.project}", file=sys.stderr)
                return 1
    print(f"{arguments.seed_count} projects agree with the model")
    return 0


if __name__ == "__main__":
    sys.exit(main())
