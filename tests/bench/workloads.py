"""Scripts of any size for the growth rows. Each checks the result of its own work."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from random import Random

from inputs import generate_file_tree, generate_lines, generate_records, generate_words, join_lines


@dataclass(frozen=True)
class Script:
    commands: list[str]
    files: dict[str, str] = field(default_factory=dict)
    options: tuple[str, ...] = ()
    fails_at_end: bool = False
    suffix: str = ".txtar"


Generator = Callable[[Random, int], Script]


@dataclass(frozen=True)
class Workload:
    title: str
    usual_size: int
    generate: Generator


def _make_cmp_script(command: str, actual: list[str], expected: list[str]) -> Script:
    files = {"actual": join_lines(actual), "expected": join_lines(expected)}
    return Script([f"{command} actual expected"], files)


def _add_mismatches(generate: Generator) -> Generator:
    """Changes a letter throughout a comparison's actual text, so that the comparison fails."""

    def generate_mismatching(random: Random, size: int) -> Script:
        script = generate(random, size)
        files = script.files | {"actual": script.files["actual"].replace("q", "Q")}
        return replace(script, files=files, fails_at_end=True)

    return generate_mismatching


def _generate_json(random: Random, size: int) -> Script:
    commands = [f"json data /k{size - 1}/id {size - 1}", f"! json data /k{size}"]
    return Script(commands, {"data": join_lines([json.dumps(generate_records(random, size))])})


def _generate_cmp_json(random: Random, size: int) -> Script:
    content = generate_records(random, size)
    reordered = json.dumps(content, indent=1, sort_keys=True)
    return _make_cmp_script("cmp -json", [json.dumps(content)], [reordered])


def _generate_cmp_pattern(random: Random, size: int) -> Script:
    content = generate_lines(random, size)
    actual = [f"{line} took {random.randrange(1000)} ms" for line in content]
    expected = [
        "..." if index % 10 == 5 else line + r" took {{\d+}} ms" for index, line in enumerate(content)
    ]
    return _make_cmp_script("cmp -pattern", actual, expected)


def _generate_cmp_sorted(random: Random, size: int) -> Script:
    content = generate_lines(random, size)
    return _make_cmp_script("cmp -sorted", content, random.sample(content, size))


def _generate_cmp_escaped(random: Random, size: int) -> Script:
    content = generate_lines(random, size)
    actual = [line.replace(" ", "\t") for line in content]
    return _make_cmp_script("cmp -escaped", actual, [line.replace(" ", r"\t") for line in content])


def _generate_cmpenv(random: Random, size: int) -> Script:
    content = generate_lines(random, size)
    actual = [f"{line} value" for line in content]
    script = _make_cmp_script("cmpenv", actual, [f"{line} $NAME" for line in content])
    return replace(script, commands=["env NAME=value", *script.commands])


def _generate_diff_of_moved_lines(random: Random, size: int) -> Script:
    """Few distinct lines in another order leave a diff nothing to anchor on."""
    choices = generate_lines(random, 20)
    script = _make_cmp_script("cmp", random.choices(choices, k=size), random.choices(choices, k=size))
    return replace(script, fails_at_end=True)


def _generate_update(random: Random, size: int) -> Script:
    script = _make_cmp_script("cmp", generate_lines(random, size), generate_lines(random, size))
    return replace(script, options=("--update",))


def _generate_update_pattern(random: Random, size: int) -> Script:
    """The changed lines are away from each `...`, beside which an update is ambiguous."""
    script = _generate_cmp_pattern(random, size)
    actual = script.files["actual"].splitlines()
    for index in random.sample(range(0, size, 10), min(20, size // 10)):
        actual[index] = actual[index].replace("took", "needed")
    return replace(script, files=script.files | {"actual": join_lines(actual)}, options=("--update",))


def _generate_update_sections(random: Random, size: int) -> Script:
    commands = []
    for index, line in enumerate(generate_lines(random, size)):
        commands += [f"echo {line}", f"cmp stdout golden{index}"]
    files = {f"golden{index}": "stale\n" for index in range(size)}
    return Script(commands, files, options=("--update",))


def _make_text_generator(*commands: str) -> Generator:
    """The commands get the file `data`, whose lines start with >, and its line count."""

    def generate(random: Random, size: int) -> Script:
        data = join_lines(f">{line}" for line in generate_lines(random, size))
        return Script([command.format(size) for command in commands], {"data": data})

    return generate


def _make_directory_generator(*commands: str) -> Generator:
    """The commands get the directory `data` and its file count."""

    def generate(random: Random, size: int) -> Script:
        files = generate_file_tree(random, size, prefix="data/")
        return Script([command.format(size) for command in commands], files)

    return generate


def _generate_file_commands(_: Random, size: int) -> Script:
    commands = []
    for n in range(size):
        commands += [f"mkdir d{n}", f"touch -mtime=-1h d{n}/old", f"touch d{n}/draft"]
        commands += [f"mv d{n}/draft d{n}/new", f"newer d{n}/new d{n}/old"]
        commands += [f"symlink d{n}/link -> new", f"chmod 755 d{n}/new"]
        commands += [f"exists -exec d{n}/link", f"rm d{n}/old"]
    return Script(commands)


def _generate_variables(random: Random, size: int) -> Script:
    values = generate_words(random, size)
    commands = [f"env V{index}={value}" for index, value in enumerate(values)]
    for index, value in enumerate(values):
        commands += [f"echo $V{index}", f"stdout {value}"]
    return Script(commands)


def _generate_jobs(random: Random, size: int) -> Script:
    commands = [f"exec say {word} &" for word in generate_words(random, size)]
    return Script([*commands, "wait", rf"stdout -count={size} '\n'"])


def _generate_killed_jobs(_: Random, size: int) -> Script:
    hour_in_milliseconds = 3_600_000
    return Script([f"! exec stopwatch start {hour_in_milliseconds} &"] * size + ["kill", "wait"])


def _generate_long_script(random: Random, size: int) -> Script:
    commands = []
    for line in generate_lines(random, size // 4):
        commands += [f"# {line}", f"env LINE='{line}'", "[unix] echo $LINE"]
        commands += [f"stdout '^{line}$'"]
    return Script(commands)


def _generate_pipelines(random: Random, size: int) -> Script:
    commands = []
    for word in generate_words(random, size):
        commands += [f"exec say {word} | show | show > out", f"grep {word} out"]
    return Script(commands)


def _generate_stub_calls(random: Random, size: int) -> Script:
    calls = [f"exec helper {word}" for word in generate_words(random, size)]
    return Script(["stub helper", *calls, "calls helper", rf"stdout -count={size} '\n'"])


def _generate_screens(random: Random, size: int) -> Script:
    commands = ["exec -interactive -tty show -n &peer&"]
    for number, line in enumerate(generate_lines(random, size), 1):
        commands += [f"send peer {line}", rf"expect peer '{number}\t{line}'"]
        commands += ["screen peer", f"stdout '{number} +{line}'"]
    return Script([*commands, "send -eof peer", "wait peer"])


def _generate_stale_transcripts(random: Random, size: int) -> Script:
    blocks = [f"{line}\n\n```console\n$ echo {line}\nstale\n```\n" for line in generate_lines(random, size)]
    return Script(blocks, options=("--update",), suffix=".md")


_COUNT_LINES = "stdout -count={} '^>'"
_COUNT_FILES = r"stdout -count={} '\.txt$'"


def _make_row_generator(*, is_stale: bool) -> Generator:
    def generate(random: Random, size: int) -> Script:
        words = {f"row{index}": word for index, word in enumerate(generate_words(random, size))}
        files = {"rows": join_lines(["NAME WORD", *(f"{name} {word}" for name, word in words.items())])}
        files |= {f"{name}/expected": "stale!\n" if is_stale else f"{word}\n" for name, word in words.items()}
        commands = ["# cliscript: table=rows", "exec say $WORD", "cmp stdout $NAME/expected"]
        return Script(commands, files, options=("--update",) if is_stale else ())

    return generate


WORKLOADS = {
    "json": Workload("`json` on {} records", 10_000, _generate_json),
    "cmp-json": Workload("`cmp -json` of {} records", 10_000, _generate_cmp_json),
    "cmp-json-fails": Workload(
        "A failing `cmp -json` of {} records", 10_000, _add_mismatches(_generate_cmp_json)
    ),
    "cmp-pattern": Workload("`cmp -pattern` of {} lines", 10_000, _generate_cmp_pattern),
    "cmp-pattern-fails": Workload(
        "A failing `cmp -pattern` of {} lines", 10_000, _add_mismatches(_generate_cmp_pattern)
    ),
    "cmp-sorted": Workload("`cmp -sorted` of {} lines", 20_000, _generate_cmp_sorted),
    "cmp-sorted-fails": Workload(
        "A failing `cmp -sorted` of {} lines", 20_000, _add_mismatches(_generate_cmp_sorted)
    ),
    "cmp-escaped": Workload("`cmp -escaped` of {} lines", 20_000, _generate_cmp_escaped),
    "cmp-text": Workload(
        "`unix2dos` and `cmp -text` of {} lines",
        20_000,
        _make_text_generator("cp data dos", "unix2dos dos", "! cmp dos data", "cmp -text dos data"),
    ),
    "cmpenv": Workload("`cmpenv` of {} lines", 20_000, _generate_cmpenv),
    "diff-moved": Workload("A failing `cmp` of {} repetitive lines", 20_000, _generate_diff_of_moved_lines),
    "update": Workload("Update of a golden of {} lines", 20_000, _generate_update),
    "update-pattern": Workload(
        "Update of 20 lines in a `-pattern` golden of {}", 10_000, _generate_update_pattern
    ),
    "update-sections": Workload("Update of {} goldens", 200, _generate_update_sections),
    "grep": Workload(
        "`grep -count` and `capture` on {} lines",
        20_000,
        _make_text_generator("grep -count={} '^>' data", r"capture LAST data '(\w+)\n\z'"),
    ),
    "edit": Workload(
        "`unquote`, `replace` and `cat` of {} lines",
        20_000,
        _make_text_generator("unquote data", r"replace '\n' '\n>' data", "cat data", _COUNT_LINES),
    ),
    "stdin": Workload(
        "`stdin` of {} lines",
        20_000,
        _make_text_generator("stdin data", "exec show", "cmp stdout data"),
    ),
    "tty": Workload(
        "`exec -tty` printing {} lines",
        10_000,
        _make_text_generator("exec -tty show data", _COUNT_LINES),
    ),
    "ttyin": Workload(
        "`ttyin` of {} lines",
        2000,
        _make_text_generator("ttyin -stdin data", "exec show", "cmp stdout data"),
    ),
    "tree": Workload("`tree` of {} files", 1000, _make_directory_generator("tree data", _COUNT_FILES)),
    "cp": Workload(
        "`cp` and `rm` of a directory of {} files",
        1000,
        _make_directory_generator("cp data copy", "rm data", "tree copy", _COUNT_FILES),
    ),
    "files": Workload("{} rounds of the other file commands", 200, _generate_file_commands),
    "variables": Workload("{} variables", 2000, _generate_variables),
    "jobs": Workload("{} background jobs", 200, _generate_jobs),
    "kill": Workload("`kill` of {} running jobs", 20, _generate_killed_jobs),
    "pipelines": Workload("{} pipelines of three stages", 50, _generate_pipelines),
    "glob": Workload(
        "A glob of {} files", 1000, _make_directory_generator("exec say data/*/*", "stdout -count={} txt")
    ),
    "cmp-directories": Workload(
        "`cp` and `cmp` of a directory of {} files",
        1000,
        _make_directory_generator("cp data b", "cmp data b"),
    ),
    "stub": Workload("{} calls of a stub", 100, _generate_stub_calls),
    "screen": Workload("{} exchanges, each with a look at the screen", 300, _generate_screens),
    "update-markdown": Workload(
        "Update of {} transcripts in one Markdown file", 500, _generate_stale_transcripts
    ),
    "rows": Workload("A table of {} rows, each with a section", 300, _make_row_generator(is_stale=False)),
    "update-rows": Workload(
        "Update of a section for each of {} rows", 300, _make_row_generator(is_stale=True)
    ),
    "script": Workload("A script of {} lines", 100_000, _generate_long_script),
}
