"""From a path to the tables in it: a plain or compressed file, a workbook's sheets, or a zip's members."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from hazecast.errors import HazecastError
from hazecast_ingest.files.formats.excel import sheets_in

MAX_TABLE_BYTES = 2_000_000_000
MAX_ARCHIVE_BYTES = 10_000_000_000
MAX_ARCHIVE_MEMBERS = 10_000
MAX_INNER_ARCHIVE_BYTES = 200_000_000
# UCI publishes the Beijing data as a zip within a zip.
MAX_ARCHIVE_DEPTH = 2
_UNPACKERS: dict[str, Callable[[IO[bytes]], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", *_UNPACKERS)
_OTHER_FORMATS = (".xls", ".ods", ".rar", ".7z", ".tar", ".tgz")
_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile, zipfile.BadZipFile)


@dataclass(frozen=True)
class Source:
    """One table. It can be opened again, so a reader may look ahead without holding it in memory."""

    name: str
    open_stored: Callable[[], IO[bytes]]
    # Where the format settles it.
    encoding: str | None = None
    # Its cells cannot have slipped out of their columns.
    is_sheet: bool = False

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        unpack = None if self.encoding else _UNPACKERS.get(PurePosixPath(self.name.lower()).suffix)
        with _named_damage(self.name), self.open_stored() as stream:
            yield unpack(stream) if unpack else stream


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
            raise HazecastError(f"{path} holds no .csv, .tsv, .txt, .xlsx, .gz or .zip file. Check the path.")
        found += inside
    return found


def holds_several(path: Path) -> bool:
    return path.suffix.lower() == ".zip" or _is_workbook(path.name)


def plain_source(path: Path) -> Source:
    if path.suffix.lower() in _OTHER_FORMATS:
        raise HazecastError(
            f"{path}: Hazecast does not read {path.suffix} files. Save or unpack it as CSV or xlsx."
        )
    if not path.is_file():  # a pipe could not be opened twice
        raise HazecastError(f"{path} is not a file. Check the path.")
    _check_size(str(path), path.stat().st_size, MAX_TABLE_BYTES)
    return Source(str(path), lambda: path.open("rb"))


def sources_in(path: Path) -> Iterator[Source]:
    """A source can be opened until the next one is asked for."""
    if path.suffix.lower() == ".zip":
        yield from _members(str(path), path, depth=1)
    else:
        yield from _tables(plain_source(path))


@contextmanager
def first_source(path: Path) -> Iterator[Source]:
    """For a command that reads one table. Of a workbook, that is the first sheet."""
    with closing(_tables(plain_source(path))) as tables:
        yield next(tables)


def _is_workbook(name: str) -> bool:
    return ".xlsx" in PurePosixPath(name.lower()).suffixes[-2:]


def _tables(source: Source) -> Generator[Source]:
    if not _is_workbook(source.name):
        yield source
        return
    with source.open() as stream:
        content = stream.read(MAX_INNER_ARCHIVE_BYTES + 1)
    _check_size(source.name, len(content), MAX_INNER_ARCHIVE_BYTES)
    for title, path in sheets_in(source.name, io.BytesIO(content)):
        yield Source(f"{source.name}, sheet {title}", lambda: path.open("rb"), "utf-8", is_sheet=True)  # noqa: B023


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
                yield from _tables(Source(inner, partial(archive.open, member)))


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
    except (*_DAMAGE, OSError) as error:
        if isinstance(error, OSError) and error.errno:  # bz2 reports damage as an OSError without a number
            raise
        raise HazecastError(f"{name} is damaged or cut short ({error}). Download or copy it again.") from None
