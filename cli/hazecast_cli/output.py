"""Printing. Results go to standard output, and everything else to standard error."""

import json
import sys
from collections.abc import Mapping, Sequence
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import Progress, TimeElapsedColumn
from rich.table import Table

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def print_error(message: object) -> None:
    note(f"Error: {message}")


def print_rows(rows: Sequence[Mapping[str, object]], *, as_json: bool, if_empty: str) -> None:
    if as_json:
        print(json.dumps(rows, ensure_ascii=False, indent=2))
    elif rows:
        table = Table(box=None, pad_edge=False)
        for name in rows[0]:
            table.add_column(name.replace("_", " "), overflow="fold")
        for row in rows:
            table.add_row(*map(_cell, row.values()))
        # No markup, so that a name stays text. In a pipe there is no width to fold at.
        Console(
            markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 1000
        ).print(table)
    else:
        print(if_empty)


def _cell(value: object) -> str:
    return "-" if value is None else "yes" if value is True else "no" if value is False else str(value)


def progress_bars() -> Progress:
    console = Console(stderr=True)
    return Progress(
        *Progress.get_default_columns()[:3], TimeElapsedColumn(), console=console, transient=True,
        disable=not console.is_terminal, redirect_stdout=sys.stdout.isatty(),
    )  # fmt: skip
