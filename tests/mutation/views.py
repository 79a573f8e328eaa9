"""Reference implementations of the text that a check reads, as functions of a program's output.

The renderers require output that fits the screen, and that moves the cursor only by text and newlines.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

STDOUT = 1
STDERR = 2
CONTROL_SEQUENCE = re.compile(rb"\x1b\[[?\d;]*[a-zA-Z]")
COLOUR_SEQUENCE = re.compile(rb"\x1b\[3([0-7])m")
MODE_SEQUENCE = re.compile(rb"\x1b\[\?(\d+)([hl])")
COLOURS = (b"black", b"red", b"green", b"yellow", b"blue", b"magenta", b"cyan", b"white")
# The name that `screen -modes` prints after each DEC private mode is set (h) or reset (l).
MODE_NAMES = {
    (b"1", b"h"): b"application-keys",
    (b"25", b"l"): b"hidden-cursor",
    (b"1049", b"h"): b"alternate-screen",
    (b"2004", b"h"): b"bracketed-paste",
}


@dataclass(frozen=True)
class Output:
    """The bytes of each descriptor. Merged streams have only STDOUT."""

    streams: dict[int, bytes]
    has_echo: bool = True


View = Callable[[Output], bytes]


def get_stdout(output: Output) -> bytes:
    return output.streams[STDOUT]


def get_stderr(output: Output) -> bytes:
    return output.streams[STDERR]


def get_all_streams(output: Output) -> bytes:
    return b"".join(output.streams.values())


def get_terminal_output(output: Output) -> bytes:
    return get_stdout(output).replace(b"\n", b"\r\n")


def trim_screen(text: bytes) -> bytes:
    return b"".join(row.rstrip() + b"\n" for row in text.rstrip().splitlines())


def render_screen(output: Output) -> bytes:
    return trim_screen(CONTROL_SEQUENCE.sub(b"", get_stdout(output)))


def render_styles(output: Output) -> bytes:
    text = COLOUR_SEQUENCE.sub(lambda colour: b"<%s>" % COLOURS[int(colour[1])], get_stdout(output))
    return trim_screen(text.replace(b"\x1b[0m", b"</>"))


def render_cursor(output: Output) -> bytes:
    rows = CONTROL_SEQUENCE.sub(b"", get_stdout(output)).split(b"\n")
    return b"row %d, column %d\n" % (len(rows), len(rows[-1]) + 1)


def render_modes(output: Output) -> bytes:
    states = dict(MODE_SEQUENCE.findall(get_stdout(output)))
    names = [MODE_NAMES[state] for state in states.items() if state in MODE_NAMES]
    if not output.has_echo:
        names.append(b"no-echo")
    return b"".join(name + b"\n" for name in sorted(names))


def select_view(flags: dict[str, str], default: View) -> View:
    """Returns the view of stdout that the `flags` of exec, await or screen select."""
    views: dict[str, View] = {
        "-styles": render_styles,
        "-cursor": render_cursor,
        "-modes": render_modes,
        "-screen": render_screen,
        "-tty": get_terminal_output,
    }
    return next((view for flag, view in views.items() if flag in flags), default)
