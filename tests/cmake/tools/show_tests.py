#!/usr/bin/env python3
"""show_tests.py [PROPERTY,...]: turns `ctest --show-only=json-v1` on standard input into a line per test."""

import json
import sys


def main() -> None:
    selected_names = "".join(sys.argv[1:]).split(",")
    for test in json.load(sys.stdin)["tests"]:
        properties = {entry["name"]: entry["value"] for entry in test["properties"]}
        shown = (
            f"{name}={json.dumps(properties[name], ensure_ascii=False)}"
            for name in selected_names
            if name in properties
        )
        print(test["name"], *shown)


if __name__ == "__main__":
    main()
