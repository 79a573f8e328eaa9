"""Random text for the benchmarks, all drawn from the row's seeded generator."""

from collections.abc import Iterable, Mapping
from random import Random
from string import ascii_lowercase


def generate_words(random: Random, count: int) -> list[str]:
    return ["".join(random.choices(ascii_lowercase, k=random.randint(3, 9))) for _ in range(count)]


def generate_lines(random: Random, count: int) -> list[str]:
    """Lines of five words in lower case, nearly all different."""
    vocabulary = generate_words(random, 500)
    return [" ".join(random.choices(vocabulary, k=5)) for _ in range(count)]


def generate_log_lines(random: Random, size: int) -> list[str]:
    """About `size` bytes of a server's log. The only capitals are those of the levels."""
    messages = generate_lines(random, 5000)
    levels = ["INFO"] * 7 + ["DEBUG"] * 2 + ["WARN"]
    log = []
    while size > 0:
        time = random.randrange(10**9, 2 * 10**9)
        log.append(f"{time} {random.choice(levels)} {random.choice(messages)}")
        size -= len(log[-1]) + 1
    return log


def generate_records(random: Random, count: int) -> dict[str, object]:
    return {
        f"k{index}": {"id": index, "tags": line.split()}
        for index, line in enumerate(generate_lines(random, count))
    }


def join_lines(content: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in content)


def generate_file_tree(random: Random, count: int, prefix: str = "") -> dict[str, str]:
    """Small files by name, fifty to a directory."""
    return {
        f"{prefix}d{index // 50}/f{index}.txt": join_lines([line] * 4)
        for index, line in enumerate(generate_lines(random, count))
    }


def format_txtar(commands: Iterable[str], files: Mapping[str, str] | None = None) -> str:
    sections = (f"-- {name} --\n{content}" for name, content in (files or {}).items())
    return join_lines(commands) + "".join(sections)
