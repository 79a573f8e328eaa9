"""Parses scripts and transcripts independently of the runner, and finds their call sites."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

PROGRAMS = ("eon", "median", "probe")
WORD = re.compile(r"(?:'[^']*'|[^\s'])+")
SECTION_HEADER = re.compile(r"^-- (.+) --$", re.MULTILINE)
# The text of `sh -c`: one program under test, and optionally a command that keeps or discards its status.
SHELL_TEXT = re.compile(rf"'({'|'.join(PROGRAMS)}) [^;|&<>]*(; true|; exit \$\?)?'")


@dataclass(frozen=True)
class Command:
    """A command or a pipeline stage. `operands` starts at the first word that is not a flag."""

    name: str
    flags: dict[str, str]
    operands: list[str]

    def get_features(self) -> set[str]:
        return {f"{self.name} {flag}" for flag in self.flags}


def parse_command(words: list[str]) -> Command:
    name, *operands = words
    flags = {}
    while operands and operands[0].startswith("-"):
        flag, _, value = operands.pop(0).partition("=")
        flags[flag] = value
    return Command(name, flags, operands)


@dataclass
class Line:
    number: int
    words: list[re.Match[str]]
    prefix: str = ""
    is_conditional: bool = False
    loop_list: str = ""
    # The lines below a transcript's command; None in a script.
    transcript: list[str] | None = None

    def get_words(self) -> list[str]:
        return [word[0] for word in self.words]

    def get_command(self) -> Command:
        return parse_command(self.get_words())

    def get_job_name(self) -> str | None:
        """Returns "" for a job without a name, and None for a foreground line."""
        last_word = self.words[-1][0]
        return last_word.strip("&") if last_word.startswith("&") else None


def parse_line(number: int, text: str, start: int = 0) -> Line:
    line = Line(number, [])
    words = WORD.finditer(text, start)
    for word in words:
        if word[0].startswith("#"):
            break
        if line.words:
            line.words.append(word)
        elif word[0] == "foreach":
            line.loop_list = next(words)[0]
        elif word[0].startswith("["):
            line.is_conditional = True
        elif word[0] in ("!", "?"):
            line.prefix = word[0]
        else:
            line.words.append(word)
    return line


def parse_transcripts(text: str) -> Iterator[Line]:
    for block in re.finditer(r"^```console\n(.*?)^```$", text, re.MULTILINE | re.DOTALL):
        for entry in re.finditer(r"^(\$ .*)\n((?:(?!\$ ).*\n)*)", block[1], re.MULTILINE):
            line = parse_line(text.count("\n", 0, block.start(1) + entry.start()) + 1, entry[1], start=2)
            line.transcript = entry[2].splitlines()
            yield line


@dataclass
class Script:
    path: Path
    text: str
    lines: list[Line] = field(init=False)

    def __post_init__(self) -> None:
        if self.path.suffix == ".md":
            self.lines = list(parse_transcripts(self.text))
        else:
            texts = SECTION_HEADER.split(self.text)[0].splitlines()
            lines = (parse_line(number, text) for number, text in enumerate(texts, 1))
            self.lines = [line for line in lines if line.words]

    def get_directives(self) -> set[str]:
        lines = re.findall(r"^# cliscript: (.*)", self.text, re.MULTILINE)
        return {word.partition("=")[0] for line in lines for word in WORD.findall(line)}

    def is_suite_setup(self) -> bool:
        return self.path.parent.name == "suite"

    def get_section_names(self) -> list[str]:
        return SECTION_HEADER.findall(self.text)


@dataclass(frozen=True)
class Site:
    """A pipeline stage that starts a program under test, whose name ends at `column` of `line`."""

    script: Script
    line: Line
    stages: list[Command]
    stage_index: int
    column: int
    # What follows the program in the text of `sh -c`; None without a shell.
    shell_suffix: str | None

    def get_id(self) -> str:
        path = self.script.path
        return f"{path.parent.name}-{path.stem}-{self.line.number}-{self.stage_index}"

    def get_stage(self) -> Command:
        return self.stages[self.stage_index]

    def get_following_lines(self) -> list[Line]:
        return [line for line in self.script.lines if line.number > self.line.number]


def split_stages(line: Line) -> list[list[re.Match[str]]]:
    stages: list[list[re.Match[str]]] = [[]]
    for word in line.words[1:] if line.words[0][0] == "exec" else line.words:
        if word[0] == "|":
            stages.append([])
        else:
            stages[-1].append(word)
    return stages


def find_sites(script: Script) -> Iterator[Site]:
    for line in script.lines:
        if "&&" in line.get_words():
            continue
        stage_words = split_stages(line)
        stages = [parse_command(["exec", *(word[0] for word in words)]) for words in stage_words]
        for index, (stage, words) in enumerate(zip(stages, stage_words, strict=True)):
            operands = words[len(words) - len(stage.operands) :]
            if stage.operands[0] in PROGRAMS:
                yield Site(script, line, stages, index, operands[0].end(), None)
            elif stage.operands[:2] == ["sh", "-c"] and (shell := SHELL_TEXT.fullmatch(stage.operands[2])):
                yield Site(script, line, stages, index, operands[2].start() + shell.end(1), shell[2] or "")


def instrument_script(script: Script) -> list[Site]:
    """Rewrites the script's file so that each site passes its id to the injector, and returns the sites."""
    sites = list(find_sites(script))
    texts = script.text.split("\n")
    for site in reversed(sites):
        text = texts[site.line.number - 1]
        texts[site.line.number - 1] = f"{text[: site.column]} --site={site.get_id()}{text[site.column :]}"
    script.path.write_text("\n".join(texts))
    return sites
