"""Derives from a script's text, and never from a verdict, what the script requires of one invocation.

The analysis is conservative: it stops at the first line that it does not model. So a mutant that violates one
of its results is not equivalent to the program, and any other mutant is not run.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import views
from parsing import Command, Line, Site, parse_command
from views import Output, View

# Built-ins that change the files that they name, and leave the last output as it is.
EDITING_COMMANDS = ("truncate", "write-bytes", "hardlink")
TERMINAL_FLAGS = {"-tty", "-screen", "-styles"}
MISMATCH = r"no match|unexpected match|match(es)? .*expected|is not exactly|does not contain|contains|differs"

Predicate = Callable[[bytes], bool]


class NotModelledError(Exception):
    """The oracle has no reference implementation of a line."""


@dataclass(frozen=True)
class Invocation:
    """One run of a site in the unmutated script."""

    site: Site
    occurrence: int
    is_last_occurrence: bool
    variables: dict[str, str]
    output: Output


@dataclass(frozen=True)
class Check:
    """A requirement on the output. `reason` is a pattern for the runner's message if it is violated."""

    line: Line
    view: View
    predicate: Predicate
    features: set[str]
    reason: str = MISMATCH
    is_retried: bool = False
    golden_section: str | None = None
    # For a negative check, text that it is likely to reject.
    forbidden_text: bytes | None = None

    def accepts(self, output: Output) -> bool:
        return self.predicate(self.view(output))


def get_contexts(site: Site) -> set[str]:
    conditions = {
        "!": site.line.prefix == "!",
        "?": site.line.prefix == "?",
        "pipeline": site.stage_index < len(site.stages) - 1,
        "last stage": 0 < site.stage_index == len(site.stages) - 1,
        "job": site.line.get_job_name() is not None,
        "terminal": has_terminal(site),
        "transcript": site.line.transcript is not None,
        "shell": site.shell_suffix is not None,
        "foreach": bool(site.line.loop_list),
        "suite setup": site.script.is_suite_setup() and site.line.get_job_name() is None,
        "suite job": site.script.is_suite_setup() and site.line.get_job_name() is not None,
    }
    contexts = {name for name, is_met in conditions.items() if is_met} or {"direct"}
    return contexts | site.script.get_directives() | site.get_stage().get_features()


def has_terminal(site: Site) -> bool:
    return not TERMINAL_FLAGS.isdisjoint(site.get_stage().flags)


def find_wait_command(site: Site) -> Command | None:
    if site.script.is_suite_setup():
        return Command("wait", {}, [])
    commands = (line.get_command() for line in site.get_following_lines() if not line.is_conditional)
    waits = (command for command in commands if command.name == "wait")
    return next((wait for wait in waits if wait.operands in ([], [site.line.get_job_name()])), None)


def is_status_rejected(site: Site, status: int) -> bool:
    if site.shell_suffix == "; true":
        return False
    flags, prefix = site.get_stage().flags, site.line.prefix
    if site.stage_index < len(site.stages) - 1:
        prefix = ""
    elif site.line.transcript and (expected := re.fullmatch(r"\? (\w+)", site.line.transcript[0])):
        prefix = "!" if expected[1] == "failed" else ""
        flags = {"-exit": expected[1]} if expected[1].isdigit() else {}
    if site.line.get_job_name() is not None:
        if (wait := find_wait_command(site)) is None:
            return False
        flags = flags | wait.flags
    if "-exit" in flags:
        return not prefix and str(status) not in flags["-exit"].split(",")
    return {"": status != 0, "!": status == 0, "?": False}[prefix]


def expand_word(word: str, variables: dict[str, str]) -> str:
    def expand_token(token: re.Match[str]) -> str:
        if token[1] is not None:
            return token[1].replace("''", "'")
        if token[2] not in variables:
            raise NotModelledError
        return variables[token[2]]

    return re.sub(r"'((?:[^']|'')*)'|\$(\w*)", expand_token, word)


def compile_pattern(text: str, flags: dict[str, str]) -> Predicate:
    if not flags.keys() <= {"-fixed", "-bytes", "-exact", "-count", "-timeout"}:
        raise NotModelledError
    if "-exact" in flags:
        return lambda actual: actual == f"{text}\n".encode()
    source = (
        re.escape(text) if "-fixed" in flags else re.sub(r"\(\?<(?=\w)", "(?P<", text).replace(r"\z", r"\Z")
    )
    try:
        pattern = re.compile(source.encode(), re.MULTILINE)
    except re.error as error:
        raise NotModelledError from error
    if "-count" in flags:
        return lambda actual: len(pattern.findall(actual)) == int(flags["-count"])
    return lambda actual: pattern.search(actual) is not None


def compile_transcript(lines: list[str]) -> Predicate:
    text = "\n".join(lines[1:] if lines and lines[0].startswith("? ") else lines).rstrip("\n") + "\n"
    if re.search(r"\[[A-Z$]|^> ", text, re.MULTILINE):
        raise NotModelledError
    pattern = "".join(
        r"(?:.*\n)*" if row == "...\n" else ".*".join(map(re.escape, row.split("[..]")))
        for row in text.splitlines(keepends=True)
    )
    return lambda actual: re.fullmatch(pattern.encode(), actual.rstrip(b"\n") + b"\n") is not None


@dataclass
class CheckFinder:
    """Follows one invocation's output through the lines after it."""

    invocation: Invocation
    local_commands: set[str]
    # The views that are currently the last output, by the name of their source.
    sources: dict[str, View] = field(default_factory=dict)
    features: set[str] = field(default_factory=set)
    has_input: bool = False

    def find_checks(self) -> list[Check]:
        checks: list[Check] = []
        try:
            for check in self.generate_checks():
                checks.append(check)
        except NotModelledError:
            pass
        return checks

    def generate_checks(self) -> Iterator[Check]:
        site = self.invocation.site
        readers = site.stages[site.stage_index + 1 :]
        words = site.line.get_words()
        if any(reader.operands[:2] != ["probe", "cat"] or "+" in reader.operands for reader in readers):
            return
        if any(re.fullmatch(r"\d?>.*", word) for word in words):
            return
        if site.line.transcript is not None:
            yield Check(site.line, views.get_all_streams, compile_transcript(site.line.transcript), set())
            return
        if "-no-output" in site.get_stage().flags:
            yield Check(
                site.line, views.get_all_streams, lambda text: not text, set(), "to std(out|err), but"
            )
        if site.line.loop_list and not self.invocation.is_last_occurrence:
            return
        if site.line.get_job_name() is None:
            self.sources = self.get_process_sources()
        for line in site.get_following_lines():
            if line.is_conditional or line.prefix == "?":
                return
            yield from self.follow_line(line)

    def get_process_sources(self) -> dict[str, View]:
        site = self.invocation.site
        sources = {"stdout": views.select_view(site.get_stage().flags, views.get_stdout)}
        if len(site.stages) == 1 and views.STDERR in self.invocation.output.streams:
            sources["stderr"] = views.get_stderr
        return sources

    def follow_line(self, line: Line) -> Iterator[Check]:
        command = line.get_command()
        job_name = self.invocation.site.line.get_job_name()
        is_for_job = command.operands[:1] == [job_name]
        if command.name in ("stdout", "stderr", "cmp", "cmpenv", "capture"):
            if self.sources:
                yield from self.create_checks(line, command, self.sources)
        elif command.name in self.local_commands:
            self.features.add("after local")
        elif command.name in ("send", "press") and is_for_job:
            self.has_input = True
        elif command.name == "wait" and is_for_job and not self.has_input:
            self.sources = self.get_process_sources()
        elif command.name == "screen" and is_for_job and self.sources:
            self.sources = {"stdout": views.select_view(command.flags, views.render_screen)}
            self.features = command.get_features() or {"screen"}
        elif command.name == "expect" and is_for_job:
            predicate = compile_pattern(expand_word(command.operands[1], {}), command.flags)
            yield Check(line, self.get_process_sources()["stdout"], predicate, {"expect"}, "has ended", True)
        elif command.name == "await" and job_name and command.flags.get("-job") == job_name:
            view = views.select_view(command.flags, self.get_process_sources()["stdout"])
            for check in self.create_checks(line, parse_command(command.operands), {"stdout": view}):
                yield Check(line, view, check.predicate, command.get_features(), "ended|exited", True)
        elif command.name not in (*EDITING_COMMANDS, "kill") and (self.sources or not is_independent(line)):
            raise NotModelledError

    def create_checks(self, line: Line, command: Command, sources: dict[str, View]) -> Iterator[Check]:
        variable, _, items = line.loop_list.partition("=")
        if line.loop_list and not re.fullmatch(r"[\w,]+", items):
            raise NotModelledError
        features = self.features | command.get_features() | ({"foreach check"} if items else set())
        for item in items.split(","):
            variables = self.invocation.variables | ({variable: item} if item else {})
            if command.name in ("cmp", "cmpenv"):
                yield self.create_comparison(line, command, sources, features)
                continue
            source = command.operands[1] if command.name == "capture" else command.name
            if source not in sources:
                raise NotModelledError
            text = expand_word(command.operands[-1], variables)
            matches = compile_pattern(text, command.flags)
            if line.prefix == "!":
                literal = text.strip("^$").encode().decode("unicode_escape").encode("latin-1")
                yield Check(line, sources[source], negate(matches), features, forbidden_text=literal)
            else:
                yield Check(line, sources[source], matches, features)

    def create_comparison(
        self, line: Line, command: Command, sources: dict[str, View], features: set[str]
    ) -> Check:
        source, golden = command.operands
        if line.prefix or source not in sources or not command.flags.keys() <= {"-escaped"}:
            raise NotModelledError
        # The unmutated script passed, so the golden equals the unmutated output.
        expected = sources[source](self.invocation.output)
        script = self.invocation.site.script
        path = golden if "${" in golden else expand_word(golden, self.invocation.variables)
        editors = {other.get_words()[0] for other in script.lines if golden in other.get_words()}
        return Check(
            line,
            sources[source],
            lambda actual: actual == expected,
            features | editors.intersection(EDITING_COMMANDS),
            golden_section=path if path in script.get_section_names() else None,
        )


def negate(predicate: Predicate) -> Predicate:
    return lambda actual: not predicate(actual)


def is_independent(line: Line) -> bool:
    """Returns whether `line` cannot collect or read the output of a job that is still running."""
    command = line.get_command()
    return command.name in ("exec", "await") and "-job" not in command.flags


def find_file_checks(site: Site) -> Iterator[tuple[Line, str]]:
    """Yields each path among the site's arguments with the first of the following checks that reads it."""
    if site.line.get_job_name() is not None or site.line.loop_list:
        return
    paths = [word for word in site.get_stage().operands[1:] if re.fullmatch(r"[\w./-]+", word)]
    for line in site.get_following_lines():
        command = line.get_command()
        if command.name not in ("exists", "cmp") or line.prefix or line.is_conditional or line.loop_list:
            return
        for path in [
            path for path in paths if any(f"{path}/".startswith(f"{name}/") for name in command.operands)
        ]:
            paths.remove(path)
            if path == command.operands[0] or (
                command.name == "cmp" and path.startswith(command.operands[0] + "/")
            ):
                yield line, path
