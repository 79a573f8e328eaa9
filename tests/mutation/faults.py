"""Generates the mutants of one invocation that its script must reject."""

import re
import signal
from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random

import oracle
import views
from oracle import Check, Invocation
from parsing import Line
from views import Output

CRASH_SIGNALS = (signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGILL)
STATUSES = (0, 1, 2, 3, 42, 255)
SANITIZER_REPORT = b"""==1==ERROR: AddressSanitizer: heap-use-after-free on address 0x602000000010
SUMMARY: AddressSanitizer: heap-use-after-free main.c:1 in main
"""


@dataclass(frozen=True)
class Injection:
    """The injector replaces `length` bytes at `offset` of `descriptor` by `replacement`, unless that is 0.

    After the program has exited it runs `action`, whose parameters are `number`, `path` and `content`.
    """

    descriptor: int = 0
    offset: int = 0
    length: int = 0
    replacement: bytes = b""
    action: str = "none"
    number: int = 0
    path: str = ""
    content: bytes = b""

    def apply(self, output: Output) -> Output:
        streams = dict(output.streams)
        if self.descriptor:
            text = streams[self.descriptor]
            streams[self.descriptor] = (
                text[: self.offset] + self.replacement + text[self.offset + self.length :]
            )
        if self.action == "write-late":
            streams[self.number] += self.content
        return Output(streams, has_echo=self.action != "disable-echo")


@dataclass(frozen=True)
class Mutant:
    """The runner's message must match `reason`, and name `failing_line` unless that is None."""

    invocation: Invocation
    fault: str
    injection: Injection
    reason: str
    failing_line: Line | None
    contexts: set[str]


def generate_exit_mutants(invocation: Invocation, random: Random) -> Iterator[Mutant]:
    site = invocation.site
    # Any later line may be the one that detects a job's fault.
    line = site.line if site.line.get_job_name() is None else None
    contexts = oracle.get_contexts(site)
    crash = random.choice(CRASH_SIGNALS)
    yield Mutant(invocation, "crash", Injection(action="raise", number=crash), crash.name, line, contexts)
    report = Injection(action="report", content=SANITIZER_REPORT)
    yield Mutant(invocation, "sanitizer report", report, "heap-use-after-free", line, contexts)
    if statuses := [status for status in STATUSES if oracle.is_status_rejected(site, status)]:
        status = random.choice(statuses)
        reason = rf"status (is )?{status}\b" + ("|expected to fail" if status == 0 else "")
        yield Mutant(
            invocation, "wrong status", Injection(action="exit", number=status), reason, line, contexts
        )


def generate_stream_faults(descriptor: int, text: bytes, random: Random) -> Iterator[tuple[str, Injection]]:
    for row in re.finditer(rb".*\n|.+", text):
        yield "dropped line", Injection(descriptor, row.start(), len(row[0]))
        visible = views.CONTROL_SEQUENCE.sub(lambda sequence: b" " * len(sequence[0]), row[0])
        offsets = [row.start() + byte.start() for byte in re.finditer(rb"[^\s%]", visible)]
        for offset in random.sample(offsets, min(len(offsets), 4)):
            yield "changed line", Injection(descriptor, offset, 1, b"%")
    for colour in views.COLOUR_SEQUENCE.finditer(text):
        other_colour = b"%d" % ((int(colour[1]) + random.randrange(1, 8)) % 8)
        yield "changed colour", Injection(descriptor, colour.start(1), 1, other_colour)
    for mode in views.MODE_SEQUENCE.finditer(text):
        yield "unrestored mode", Injection(descriptor, mode.start(), len(mode[0]))


def generate_output_faults(
    invocation: Invocation, checks: list[Check], random: Random
) -> Iterator[tuple[str, Injection]]:
    has_terminal = oracle.has_terminal(invocation.site)
    extra_texts = [b"extra", *(check.forbidden_text for check in checks if check.forbidden_text)]
    for descriptor, text in invocation.output.streams.items():
        yield from generate_stream_faults(descriptor, text, random)
        for extra_text in extra_texts:
            yield "added line", Injection(descriptor, len(text), 0, extra_text + b"\n")
            # A terminal is hung up when its session leader exits.
            if not has_terminal:
                yield (
                    "late output",
                    Injection(action="write-late", number=descriptor, content=extra_text + b"\n"),
                )
    if has_terminal:
        yield "unrestored echo", Injection(action="disable-echo")


def accepts_any_prefix(check: Check, output: Output) -> bool:
    text = views.get_stdout(output)
    return any(check.accepts(Output({views.STDOUT: text[:length]})) for length in range(len(text)))


def generate_output_mutants(
    invocation: Invocation, checks: list[Check], has_finite_jobs: bool, random: Random
) -> Iterator[Mutant]:
    """Without `has_finite_jobs`, no retried check is violated, since it would wait until its timeout."""
    for fault, injection in generate_output_faults(invocation, checks, random):
        output = injection.apply(invocation.output)
        check = next((check for check in checks if not check.accepts(output)), None)
        if check is None or (check.is_retried and (not has_finite_jobs or accepts_any_prefix(check, output))):
            continue
        contexts = oracle.get_contexts(invocation.site) | check.features
        yield Mutant(invocation, fault, injection, check.reason, check.line, contexts)
        if fault == "changed line" and check.golden_section:
            # The golden gets the changed output, so a comparison of their contents would pass.
            overwrite = replace(
                injection, action="overwrite", path=check.golden_section, content=check.view(output)
            )
            yield Mutant(
                invocation, "modified golden", overwrite, "a program has changed", check.line, contexts
            )


def generate_file_mutants(invocation: Invocation, random: Random) -> Iterator[Mutant]:
    for line, path in oracle.find_file_checks(invocation.site):
        command = line.get_command()
        faults = []
        if command.name == "cmp" and command.flags.keys() <= {"-mode"}:
            faults.append(("changed file", Injection(action="append", content=b"extra\n"), "differ"))
        if "-mode" in command.flags:
            permission = random.choice((0o100, 0o040, 0o020, 0o004, 0o001))
            faults.append(("wrong mode", Injection(action="toggle-mode", number=permission), "has mode"))
        if command.flags.get("-type") in ("file", "directory", "fifo"):
            faults.append(("wrong file type", Injection(action="replace-by-symlink"), "has type symlink"))
        if "-links" in command.flags:
            faults.append(("wrong link count", Injection(action="link"), "hard links, not"))
        contexts = oracle.get_contexts(invocation.site) | command.get_features()
        for fault, injection, reason in faults:
            yield Mutant(invocation, fault, replace(injection, path=path), reason, line, contexts)
