"""Printing. Results go to standard output, and everything else to standard error."""

import csv
import io
import json
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, BinaryIO, Protocol, TextIO

import typer
from rich.console import Console
from rich.progress import Progress, TimeElapsedColumn
from rich.table import Table

from hazecast.errors import HazecastError

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


class RowWriter(Protocol):
    def writerows(self, rows: Iterable[Iterable[object]], /) -> None: ...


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


@contextmanager
def whole_bytes(path: Path, mode: int = 0o666) -> Iterator[BinaryIO]:
    """The file appears only when it is complete. A device or a pipe is written as it is."""
    target = path.resolve() if path.is_file() else path
    partial = path if path.exists() and not path.is_file() else target.with_name(f".{target.name}.part")
    try:
        if partial != path:
            partial.unlink(missing_ok=True)
        with open(partial, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
            yield stream
            if partial != path:
                stream.flush()
                os.fsync(stream.fileno())
        if partial != path:
            partial.replace(target)
    except OSError as error:
        raise HazecastError(f"Cannot write {path}: {error.strerror}. Choose another path.") from None
    finally:
        if partial != path and partial.exists():
            partial.unlink()


@contextmanager
def whole_file(path: Path) -> Iterator[TextIO]:
    with whole_bytes(path) as stream:
        yield (text := io.TextIOWrapper(stream, "utf-8", newline=""))
        text.detach()  # flushes, and leaves the file open to be synced


def write_private(path: Path, text: str) -> None:
    """Only its owner can read it, from its first byte on."""
    with whole_bytes(path, 0o600) as stream:
        stream.write(text.encode())


@contextmanager
def csv_file(path: Path, header: Sequence[str]) -> Iterator[RowWriter]:
    with whole_file(path) as stream:
        writer = csv.writer(stream, lineterminator="\n")
        writer.writerow(header)
        yield writer
