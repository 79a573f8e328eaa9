"""The directories of many small tests."""

from dataclasses import dataclass, replace
from pathlib import Path

from context import Context
from inputs import format_txtar, generate_lines, join_lines


@dataclass(frozen=True)
class Suite:
    title: str
    program: str
    directory: Path
    tests: int
    # The subdirectories of `directory` that get a call of add_cli_script_tests() each.
    call_directories: tuple[str, ...] = (".",)


def _write_suite(context: Context, title: str, program: str, name: str, scripts: list[str]) -> Suite:
    """`name` is a script's path, with {} for its number."""
    paths = [context.write(name.format(index), script) for index, script in enumerate(scripts)]
    return Suite(f"{len(paths):,} {title}", program, paths[0].parent, len(paths))


def write_one_command_suite(context: Context) -> Suite:
    phrases = generate_lines(context.random, context.scale_size(500))
    scripts = [format_txtar([f"exec say {phrase}", f"stdout '{phrase}'"]) for phrase in phrases]
    return _write_suite(context, "one-command scripts", "say", "one/t{}.txtar", scripts)


def write_large_project_suite(context: Context) -> Suite:
    call_directories = tuple(f"part{number}" for number in range(50))
    phrases = generate_lines(context.random, context.scale_size(100) * len(call_directories))
    for index, phrase in enumerate(phrases):
        script = format_txtar([f"exec say {phrase}", f"stdout '{phrase}'"])
        context.write(f"large/{call_directories[index % len(call_directories)]}/t{index}.txtar", script)
    title = f"{len(phrases):,} scripts from {len(call_directories)} calls"
    return Suite(title, "say", context.directory / "large", len(phrases), call_directories)


def write_ten_command_suite(context: Context) -> Suite:
    count = context.scale_size(200)
    content = iter(generate_lines(context.random, count * 5 * 8))
    scripts = []
    for _ in range(count):
        files = {f"f{n}.txt": join_lines(next(content) for _ in range(8)) for n in range(5)}
        commands = []
        for name, data in files.items():
            commands += [f"exec show {name}", f"cmp stdout {name}"]
            commands += [f"exec show -n {name}", f"stdout '{data.splitlines()[-1]}$'"]
        scripts.append(format_txtar(commands, files))
    return _write_suite(context, "scripts of ten commands and five files", "show", "ten/t{}.txtar", scripts)


def write_transcript_suites(context: Context) -> tuple[Suite, Suite]:
    """The same transcripts in Markdown and for cram."""
    sessions = [
        [line for phrase in generate_lines(context.random, 10) for line in (f"$ say {phrase}", phrase)]
        for _ in range(context.scale_size(200))
    ]
    fenced = [join_lines(["```console", *session, "```"]) for session in sessions]
    indented = [join_lines(f"  {line}" for line in session) for session in sessions]
    title = "transcripts of ten commands"
    return (
        _write_suite(context, title, "say", "markdown/t{}.test.md", fenced),
        _write_suite(context, title, "say", "cram/t{}.t", indented),
    )


def write_table_suites(context: Context) -> tuple[Suite, Suite]:
    """The same files as the cases of one table, and with a script for each."""
    scripts = []
    for index, line in enumerate(generate_lines(context.random, context.scale_size(1000))):
        for suffix in ("in", "out"):
            context.write(f"cases/{index}.{suffix}", join_lines([line]))
        stem = f"$SCRIPT_DIR/../cases/{index}"
        scripts.append(format_txtar([f"exec show {stem}.in", f"cmp stdout {stem}.out"]))
    separate = _write_suite(context, "separate scripts", "show", "separate/t{}.txtar", scripts)
    script = ["# cliscript: each=INPUT:../cases/*.in", "exec show $INPUT", "cmp stdout ${INPUT%.in}.out"]
    directory = context.write("table/t.txtar", format_txtar(script)).parent
    return replace(separate, title=f"A table of {len(scripts):,} cases", directory=directory), separate
