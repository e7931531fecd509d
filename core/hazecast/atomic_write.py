"""Writing files so that they appear whole or not at all."""

import csv
import io
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, Protocol, TextIO

from hazecast.errors import HazecastError


class RowWriter(Protocol):
    def writerows(self, rows: Iterable[Iterable[object]], /) -> None: ...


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
