"""The exception that fails a benchmark."""


class BenchError(Exception):
    """A tool is missing, or a run gave the wrong verdict."""
