"""Every table, and its rows by the names that --only takes."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from context import Context
from results import format_table_line

from rows import await_latency, growth, language_server, large, many, processes


@dataclass(frozen=True)
class Table:
    title: str
    # Each column's title and Markdown alignment.
    columns: dict[str, str]
    # Each function yields one or more lines of the table.
    rows: Mapping[str, Callable[[Context], Iterable[str]]]

    def format_header(self, has_baseline: bool) -> str:
        columns = self.columns | ({"Ours / baseline": "--:"} if has_baseline else {})
        return f"{format_table_line(columns)}\n|{'|'.join(columns.values())}|"


_COMPARISON = {"Work": "---", "Ours": "--:", "Against": "---", "Theirs": "--:", "Ratio": "--:"}

TABLES = [
    Table(
        "Many small tests",
        _COMPARISON,
        {
            "ctest-one": many.measure_one_command_under_ctest,
            "ctest-ten": many.measure_ten_commands_under_ctest,
            "directory-one": many.measure_one_command_as_directory,
            "directory-ten": many.measure_ten_commands_as_directory,
            "transcripts": many.measure_transcripts,
            "table": many.measure_table,
            "suite-fixture": many.measure_suite_fixture,
            "selection": many.measure_selection,
            "confinement": many.measure_confinement,
        },
    ),
    Table(
        "Large data",
        _COMPARISON,
        {
            "cmp-files": large.measure_equal_files,
            "json": large.measure_json_checks,
            "pattern": large.measure_pattern,
            "output": large.measure_output,
            "backtracking": large.measure_backtracking,
            "diff-few": large.measure_diff_of_few_changes,
            "diff-all": large.measure_diff_of_every_line,
            "archive": large.measure_archive,
        },
    ),
    Table(
        "Processes",
        _COMPARISON,
        {
            "pipeline": processes.measure_pipeline,
            "dialogue": processes.measure_dialogue,
            "launcher": processes.measure_launcher,
        },
    ),
    Table(
        "Waiting",
        {"Form": "---", "Delay": "--:", "Worst delay": "--:", "Use of a core": "--:"},
        {"await": await_latency.measure_await},
    ),
    Table(
        "The language server",
        {"Answer for 1,000 lines": "---", "Time": "--:"},
        {"lsp": language_server.measure_language_server},
    ),
    Table(
        "Growth",
        {"Work": "---", "Time": "--:", "Usual size": "--:", "Its time": "--:", "Ratio": "--:"},
        growth.ROWS,
    ),
]
