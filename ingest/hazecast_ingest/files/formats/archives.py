"""Finding the tables under a path: in a folder, a zip archive, a workbook or a single file."""

import io
import zipfile
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, TypeAlias

from hazecast.errors import HazecastError
from hazecast_ingest.files.formats.excel import sheets_in
from hazecast_ingest.files.formats.table_source import (
    DECOMPRESSOR_BY_SUFFIX,
    MAX_TABLE_BYTES,
    MEGABYTE,
    TableSource,
    check_size,
    reporting_damage,
)

MAX_ARCHIVE_BYTES = 10_000 * MEGABYTE
MAX_ARCHIVE_MEMBERS = 10_000
# UCI publishes the Beijing data as a zip within a zip.
MAX_ARCHIVE_DEPTH = 2
# A workbook, or an archive within an archive, is held in memory while it is read.
MAX_IN_MEMORY_BYTES = 200 * MEGABYTE

_READABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".zip", *DECOMPRESSOR_BY_SUFFIX)
_UNREADABLE_SUFFIXES = (".xls", ".ods", ".rar", ".7z", ".tar", ".tgz")
# Hidden files, the lock files of Excel, and the documents that come with a data set hold no tables.
_IGNORED_NAME_STARTS = (".", "__macosx", "~$", "readme", "licen")
_ZIP_ENCRYPTED_BIT = 0x1

# This is told the name of each file in a folder or an archive that is left out because of its suffix.
PassedOver: TypeAlias = Callable[[str], None]


def find_files(paths: Sequence[Path], passed_over: PassedOver = lambda name: None) -> list[Path]:
    """Return the paths, with each folder replaced by the tables and archives under it."""
    files = []
    for path in paths:
        if not path.exists():
            raise HazecastError(f"There is no file or folder {path}. Check the path.")
        if path.is_dir():
            files += _files_in_folder(path, passed_over)
        else:
            files.append(path)
    return files


def may_hold_several_tables(path: Path) -> bool:
    """Tell whether a file is a zip archive or a workbook."""
    return path.suffix.lower() == ".zip" or _is_workbook(path.name)


def tables_in(path: Path, passed_over: PassedOver) -> Iterator[TableSource]:
    """Yield each table of a file. A table can be opened only until the next one is asked for."""
    if path.suffix.lower() == ".zip":
        yield from _tables_in_zip(str(path), path, passed_over, depth=1)
    else:
        yield from _sheets_or_table(_file_source(path))


@contextmanager
def first_table_in(path: Path, passed_over: PassedOver) -> Iterator[TableSource]:
    """Give a file's table to a command that reads only one. Of a workbook, that is the first sheet.

    `passed_over` is told afterwards the name of each further sheet that is not empty.
    """
    with closing(_sheets_or_table(_file_source(path))) as sources:
        yield next(sources)
        for source in sources:
            with source.open() as stream:
                if any(line.strip(b',"\r\n') for line in stream):
                    passed_over(source.name)


def _files_in_folder(folder: Path, passed_over: PassedOver) -> list[Path]:
    # Files in an unreadable format are included, so that each gets an error and none is passed over silently.
    suffixes = (*_READABLE_SUFFIXES, *_UNREADABLE_SUFFIXES)
    files = []
    for path in sorted(folder.rglob("*")):
        if not path.is_file() or _is_ignored(path.relative_to(folder).as_posix()):
            continue
        if path.suffix.lower() in suffixes:
            files.append(path)
        else:
            passed_over(str(path))
    if not files:
        raise HazecastError(f"{folder} holds no .csv, .tsv, .txt, .xlsx, .gz or .zip file. Check the path.")
    return files


def _is_ignored(relative_name: str) -> bool:
    return any(part.startswith(_IGNORED_NAME_STARTS) for part in PurePosixPath(relative_name.lower()).parts)


def _is_workbook(name: str) -> bool:
    """Tell whether a name ends with .xlsx, or with .xlsx and one more suffix such as .gz."""
    return ".xlsx" in PurePosixPath(name.lower()).suffixes[-2:]


def _file_source(path: Path) -> TableSource:
    if path.suffix.lower() in _UNREADABLE_SUFFIXES:
        raise HazecastError(
            f"{path}: Hazecast does not read {path.suffix} files. Save or unpack it as CSV or xlsx."
        )
    # A pipe is refused too, because it cannot be opened twice.
    if not path.is_file():
        raise HazecastError(f"{path} is not a file. Check the path.")
    check_size(str(path), path.stat().st_size, MAX_TABLE_BYTES)
    return TableSource(str(path), lambda: path.open("rb"))


def _sheets_or_table(source: TableSource) -> Generator[TableSource]:
    """Yield each sheet if the source is a workbook, and otherwise the source itself."""
    if not _is_workbook(source.name):
        yield source
        return
    with source.open() as stream:
        content = stream.read(MAX_IN_MEMORY_BYTES + 1)
    check_size(source.name, len(content), MAX_IN_MEMORY_BYTES)
    yield from sheets_in(source.name, io.BytesIO(content))


def _tables_in_zip(
    name: str, content: Path | IO[bytes], passed_over: PassedOver, depth: int
) -> Iterator[TableSource]:
    with reporting_damage(name), zipfile.ZipFile(content) as archive:
        members = []
        for member in archive.infolist():
            if member.filename.endswith("/") or _is_ignored(member.filename):
                continue
            if member.filename.lower().endswith(_READABLE_SUFFIXES):
                members.append(member)
            else:
                passed_over(f"{name}/{member.filename}")
        if depth > MAX_ARCHIVE_DEPTH or len(members) > MAX_ARCHIVE_MEMBERS:
            raise HazecastError(
                f"{name} is nested more than {MAX_ARCHIVE_DEPTH} archives deep or holds over "
                f"{MAX_ARCHIVE_MEMBERS} tables. Unpack it and import the folder."
            )
        check_size(name, sum(member.file_size for member in members), MAX_ARCHIVE_BYTES)
        for member in sorted(members, key=lambda member: member.filename):
            yield from _tables_in_member(f"{name}/{member.filename}", archive, member, passed_over, depth)


def _tables_in_member(
    name: str, archive: zipfile.ZipFile, member: zipfile.ZipInfo, passed_over: PassedOver, depth: int
) -> Iterator[TableSource]:
    is_encrypted = member.flag_bits & _ZIP_ENCRYPTED_BIT
    if is_encrypted or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise HazecastError(f"{name} is encrypted or packed in an unusual way. Unpack it first.")
    if member.filename.lower().endswith(".zip"):
        check_size(name, member.file_size, MAX_IN_MEMORY_BYTES)
        yield from _tables_in_zip(name, io.BytesIO(archive.read(member)), passed_over, depth + 1)
    else:
        check_size(name, member.file_size, MAX_TABLE_BYTES)
        yield from _sheets_or_table(TableSource(name, partial(archive.open, member)))
