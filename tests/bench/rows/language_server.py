"""The latency of the language server on a script of 1,000 lines."""

import json
import subprocess
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import median

from context import Context
from errors import BenchError
from inputs import format_txtar, generate_words
from results import format_duration, format_table_line

DOCUMENT = {"uri": "untitled:bench"}
POSITION = {"textDocument": DOCUMENT, "position": {"line": 1, "character": 2}}
FEATURES = ("completion", "hover", "documentSymbol", "semanticTokens/full")


def _generate_script(context: Context) -> str:
    """Ten lines for each word. Only the first line has an error."""
    commands = ["cd"]
    sections = {}
    for index, word in enumerate(generate_words(context.random, context.scale_size(100))):
        commands += [
            f"exec tool --level=$LEVEL '{word} {index}' > out",
            f"stdout -count=1 '^{word} [0-9]+ (ok|done)$'",
            f"[unix] ! stderr 'error: {word}'",
            f"cmp out expected{index}",
            f"env LEVEL={index}",
            f"await -timeout=1s exists $WORK/{word}",
            f"# {word}",
        ]
        sections[f"expected{index}"] = f"{word}\n{index}\n"
    return format_txtar(commands, sections)


def _time_exchange(server: subprocess.Popen[bytes], message: Mapping[str, object]) -> float:
    """Sends `message`, and returns the seconds until the server's next message is complete."""
    assert server.stdin and server.stdout
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    start = time.perf_counter()
    server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
    server.stdin.flush()
    header = server.stdout.readline() + server.stdout.readline()
    if not header:
        raise BenchError(f"the server ended at {message['method']}")
    answer_body = server.stdout.read(int(header.split()[1]))
    seconds = time.perf_counter() - start
    answer = json.loads(answer_body)
    if not answer.get("result") and len(answer.get("params", {}).get("diagnostics", [])) != 1:
        raise BenchError(f"the server answered {message['method']} with {answer}")
    return seconds


def _measure_latencies(context: Context, runner: Path, script: str) -> dict[str, float]:
    changes = {"textDocument": DOCUMENT, "contentChanges": [{"text": script}]}
    messages: dict[str, dict[str, object]] = {
        "diagnostics": {"method": "textDocument/didChange", "params": changes}
    }
    for feature in FEATURES:
        messages[feature] = {"id": 1, "method": f"textDocument/{feature}", "params": POSITION}
    with subprocess.Popen([runner, "--lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        _time_exchange(server, {"id": 0, "method": "initialize", "params": {}})
        opened = {"textDocument": DOCUMENT | {"text": script}}
        _time_exchange(server, {"method": "textDocument/didOpen", "params": opened})
        return {
            name: median(_time_exchange(server, message) for _ in range(context.runs))
            for name, message in messages.items()
        }


def measure_language_server(context: Context) -> Iterator[str]:
    script = _generate_script(context)
    latencies = _measure_latencies(context, context.runner, script)
    baseline_latencies = _measure_latencies(context, context.baseline, script) if context.baseline else {}
    for name, seconds in latencies.items():
        ratio = [f"{seconds / baseline_latencies[name]:.2f}"] if baseline_latencies else []
        yield format_table_line([f"`{name}`", format_duration(seconds), *ratio])
