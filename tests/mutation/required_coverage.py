"""The faults that must be injected in each context.

A context is a name from oracle.get_contexts() or oracle.CheckFinder, a directive, or a command with a flag.
"""

ABNORMAL = {"crash", "sanitizer report"}
EXIT = ABNORMAL | {"wrong status"}
LINE = {"changed line", "dropped line"}
TEXT = LINE | {"added line"}
PIPE = TEXT | {"late output"}
GOLDEN = {"modified golden"}
ALL = EXIT | PIPE | GOLDEN

REQUIRED_FAULTS = {
    "direct": ALL | {"changed file"},
    "!": ALL,
    "?": ALL - {"wrong status"},
    "pipeline": ALL,
    "last stage": ALL,
    "job": ALL,
    "shell": ALL,
    "terminal": ALL - {"late output"},
    "transcript": ALL - GOLDEN,
    "each": ALL,
    "table": ALL,
    "foreach": ALL,
    "foreach check": LINE,
    "local": EXIT | PIPE,
    "after local": PIPE | GOLDEN,
    "suite setup": EXIT | TEXT,
    "suite job": EXIT,
    "expect": LINE,
    "await -job": LINE,
    "exec -exit": EXIT,
    "exec -merge": ALL,
    "exec -no-output": EXIT | {"added line", "late output"},
    "exec -screen": EXIT | TEXT | GOLDEN,
    "exec -styles": EXIT | TEXT | GOLDEN | {"changed colour"},
    "stdout -count": PIPE,
    "stdout -fixed": PIPE,
    "stdout -bytes": PIPE,
    "stdout -exact": PIPE,
    "stderr -exact": PIPE,
    "truncate": PIPE | GOLDEN,
    "write-bytes": PIPE | GOLDEN,
    "hardlink": PIPE | GOLDEN,
    "exists -type": {"wrong file type"},
    "exists -links": {"wrong link count"},
    "exists -mode": {"wrong mode"},
    "cmp -mode": {"wrong mode", "changed file"},
    "screen": TEXT | GOLDEN,
    "screen -styles": TEXT | GOLDEN | {"changed colour"},
    "await -styles": {"changed colour"},
    "screen -cursor": {"dropped line", "added line"},
    "screen -modes": {"unrestored mode", "unrestored echo"},
}
