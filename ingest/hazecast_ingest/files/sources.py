"""From a path to the tables in it: a plain file, a gzipped one, or the members of a zip."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from hazecast.errors import HazecastError

MAX_TABLE_BYTES = 2_000_000_000
MAX_ARCHIVE_BYTES = 10_000_000_000
MAX_ARCHIVE_MEMBERS = 10_000
MAX_INNER_ARCHIVE_BYTES = 200_000_000
# UCI publishes the Beijing data as a zip within a zip.
MAX_ARCHIVE_DEPTH = 2
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".gz")
_OTHER_FORMATS = (".xlsx", ".xls", ".ods", ".rar", ".7z", ".bz2", ".xz", ".tar", ".tgz")
_DAMAGE = (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile)


@dataclass(frozen=True)
class Source:
    """One table. It can be opened again, so a reader may look ahead without holding it in memory."""

    name: str
    open_stored: Callable[[], IO[bytes]]

    @contextmanager
    def open(self) -> Iterator[IO[bytes] | gzip.GzipFile]:
        with _named_damage(self.name), self.open_stored() as stream:
            yield gzip.GzipFile(fileobj=stream) if self.name.lower().endswith(".gz") else stream


def find_files(paths: Sequence[Path]) -> list[Path]:
    """The paths, with each folder replaced by the tables and archives under it."""
    found = []
    for path in paths:
        if not path.exists():
            raise HazecastError(f"There is no file or folder {path}. Check the path.")
        if not path.is_dir():
            found.append(path)
            continue
        inside = [
            each
            for each in sorted(path.rglob("*"))
            if each.is_file() and _is_data(each.relative_to(path).as_posix(), _OTHER_FORMATS)
        ]
        if not inside:
            raise HazecastError(f"{path} holds no .csv, .tsv, .txt, .gz or .zip file. Check the path.")
        found += inside
    return found


def is_archive(path: Path) -> bool:
    return path.suffix.lower() == ".zip"


def plain_source(path: Path) -> Source:
    if path.suffix.lower() in _OTHER_FORMATS:
        raise HazecastError(f"{path}: Hazecast does not read {path.suffix} files. Save or unpack it as CSV.")
    if not path.is_file():  # a pipe could not be opened twice
        raise HazecastError(f"{path} is not a file. Check the path.")
    _check_size(str(path), path.stat().st_size, MAX_TABLE_BYTES)
    return Source(str(path), lambda: path.open("rb"))


def sources_in(path: Path) -> Iterator[Source]:
    """A source can be opened until the next one is asked for."""
    if is_archive(path):
        yield from _members(str(path), path, depth=1)
    else:
        yield plain_source(path)


def _members(name: str, content: Path | IO[bytes], depth: int) -> Iterator[Source]:
    with _named_damage(name), zipfile.ZipFile(content) as archive:
        members = [member for member in archive.infolist() if _is_data(member.filename)]
        if depth > MAX_ARCHIVE_DEPTH or len(members) > MAX_ARCHIVE_MEMBERS:
            raise HazecastError(
                f"{name} is nested more than {MAX_ARCHIVE_DEPTH} archives deep or holds over "
                f"{MAX_ARCHIVE_MEMBERS} tables. Unpack it and import the folder."
            )
        _check_size(name, sum(member.file_size for member in members), MAX_ARCHIVE_BYTES)
        for member in sorted(members, key=lambda member: member.filename):
            inner = f"{name}/{member.filename}"
            if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise HazecastError(f"{inner} is encrypted or packed in an unusual way. Unpack it first.")
            if member.filename.lower().endswith(".zip"):
                _check_size(inner, member.file_size, MAX_INNER_ARCHIVE_BYTES)
                yield from _members(inner, io.BytesIO(archive.read(member)), depth + 1)
            else:
                _check_size(inner, member.file_size, MAX_TABLE_BYTES)
                yield Source(inner, partial(archive.open, member))


def _is_data(relative_name: str, also: tuple[str, ...] = ()) -> bool:
    path = PurePosixPath(relative_name.lower())
    hidden = any(part.startswith((".", "__macosx", "~$", "readme", "licen")) for part in path.parts)
    return not hidden and path.suffix in (*TABLE_SUFFIXES, ".zip", *also)


def _check_size(name: str, size_bytes: int, limit_bytes: int) -> None:
    if size_bytes > limit_bytes:
        raise HazecastError(
            f"{name} is over the limit of {limit_bytes // 10**6} MB. Split it into smaller files."
        )


@contextmanager
def _named_damage(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise HazecastError(f"{name} is damaged or cut short ({error}). Download or copy it again.") from None
