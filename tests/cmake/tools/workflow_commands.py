#!/usr/bin/env python3
"""workflow_commands.py: prints the commands that GitHub's runner could find in standard input, as JSON.

It models the two parsers in ActionCommand.cs of actions/runner, but accepts any command name.
"""

import json
import re
import sys

DATA_ESCAPES = {"%0D": "\r", "%0A": "\n", "%25": "%"}
PROPERTY_ESCAPES = {"%3A": ":", "%2C": ","} | DATA_ESCAPES
BRACKET_ESCAPES = {"%3B": ";", "%5D": "]"} | DATA_ESCAPES
# In the order in which they are tried: the pattern, the separator of properties, and the escapes.
PARSERS = (
    (re.compile(r"\s*::(.*?)::(.*)"), ",", PROPERTY_ESCAPES, DATA_ESCAPES),
    (re.compile(r".*?##\[(.*?)](.*)"), ";", BRACKET_ESCAPES, BRACKET_ESCAPES),
)


def unescape_text(text: str, escapes: dict[str, str]) -> str:
    for escape, character in escapes.items():
        text = text.replace(escape, character)
    return text


def parse_command(line: str) -> list[object] | None:
    for pattern, separator, property_escapes, data_escapes in PARSERS:
        if match := pattern.match(line):
            name, _, properties = match[1].partition(" ")
            pairs = (pair.partition("=") for pair in properties.strip().split(separator) if pair)
            return [
                name,
                {key: unescape_text(value, property_escapes) for key, _, value in pairs},
                unescape_text(match[2], data_escapes),
            ]
    return None


def main() -> None:
    for line in re.split(r"\r\n?|\n", sys.stdin.buffer.read().decode("utf-8-sig", "replace")):
        if command := parse_command(line):
            print(json.dumps(command))


if __name__ == "__main__":
    main()
