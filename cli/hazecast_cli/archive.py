"""A backup: one zip file with the rows of every table as JSON, and the settings."""

import json
import lzma
import tomllib
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path, PurePosixPath
from typing import Literal

import tomli_w
from pydantic import BaseModel, SecretStr
from pydantic_core import from_json, to_json

from hazecast.atomic_write import whole_bytes, write_private
from hazecast.errors import HazecastError
from hazecast.settings.home_files import LAYOUTS_FOLDER, NETWORK_FILE
from hazecast.settings.model import Settings
from hazecast_cli.output import progress_bars
from hazecast_store.connect import database_of, has_database, open_database
from hazecast_store.db import dump, migrate
from hazecast_store.db.engine import count_revision

_SETTINGS, _BOUNDARY = "hazecast.toml", "boundary.geojson"
# These tie a process to its machine and servers. A restored copy on the old broker would take its reports.
_NOT_SAVED = frozenset(
    {
        "home",
        "database_url",
        "mqtt_url",
        "mqtt_ca_file",
        "ingest_group",
        "api_host",
        "metrics_address",
        "demo",
    }
)


class _Table(BaseModel):
    columns: list[str]
    rows: int


class _Manifest(BaseModel):
    format: Literal[1] = 1
    revision: str
    tables: dict[str, _Table]


def write_backup(settings: Settings, path: Path) -> int:
    """Returns the number of rows."""
    if not has_database(settings):
        raise HazecastError(f"There is no database in {settings.home}. Check HAZECAST_HOME and database_url.")
    # First, so that a missing one is not taken for a fault in writing.
    home_files = list(_home_files(settings))
    with (
        closing(open_database(settings)) as database,
        database.read() as connection,
        whole_bytes(path, 0o600) as stream,
        zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        progress_bars() as bars,
    ):
        manifest = _Manifest(revision=migrate.revision_of(connection) or "", tables={})
        for name, table in bars.track(dump.tables(connection).items(), description="Saving"):
            manifest.tables[name] = own = _Table(columns=table.columns.keys(), rows=0)
            with archive.open(f"tables/{name}.jsonl", "w", force_zip64=True) as member:
                for batch in dump.read_rows(connection, table):
                    member.write(to_json(batch) + b"\n")
                    own.rows += len(batch)
        for name, text in home_files:
            archive.writestr(f"home/{name}", text)
        archive.writestr("manifest.json", manifest.model_dump_json(indent=2))
    return sum(table.rows for table in manifest.tables.values())


def restore_backup(settings: Settings, path: Path) -> Iterator[str]:
    """What it did, line by line."""
    try:
        with zipfile.ZipFile(path) as archive:
            content = archive.read("manifest.json")
            if json.loads(content)["format"] != 1:
                raise HazecastError(f"{path} is from a newer release. Upgrade Hazecast.")
            manifest = _Manifest.model_validate_json(content)
            migrate.require_known(manifest.revision, str(path))
            files = {
                name.removeprefix("home/"): archive.read(name).decode()
                for name in archive.namelist()
                if name.startswith("home/")
            }
            zone = tomllib.loads(files[_SETTINGS])["timezone"]
            yield f"Restored {_load_tables(settings, archive, manifest):,} rows."
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, KeyError, ValueError, TypeError):
        raise HazecastError(
            f"{path} is damaged, or no Hazecast backup. Nothing was restored. Try another copy."
        ) from None
    for name, text in files.items():
        if (
            name in (_SETTINGS, NETWORK_FILE, _BOUNDARY)
            or PurePosixPath(name).parent.as_posix() == LAYOUTS_FOLDER
        ):
            target = settings.home_file(name)
            target.parent.mkdir(exist_ok=True)
            if target.exists() and target.read_text(errors="replace") != text:
                target = target.with_name(f"{target.name}.restored")
                yield f"{name} exists and is kept. Take what you need from {target}; its timezone was {zone}."
            write_private(target, text)


def _load_tables(settings: Settings, archive: zipfile.ZipFile, manifest: _Manifest) -> int:
    with (
        closing(database_of(settings)) as database,
        database.write(lock="migrate") as connection,
        progress_bars() as bars,
    ):
        dump.require_empty(connection)
        migrate.reshape_empty(connection, manifest.revision)
        for name, table in bars.track(dump.tables(connection).items(), description="Restoring"):
            with archive.open(f"tables/{name}.jsonl") as member:
                loaded = dump.write_rows(
                    connection, table, manifest.tables[name].columns, map(from_json, member)
                )
            if loaded != manifest.tables[name].rows:
                raise EOFError
        migrate.upgrade(connection, "head")
        count_revision(connection, "hourly")  # so that a running API forgets its replies
    return sum(table.rows for table in manifest.tables.values())


def _home_files(settings: Settings) -> Iterator[tuple[str, str]]:
    """The settings as they hold, from the file or from variables."""
    given = {*settings.model_fields_set, "timezone", "standard"} - _NOT_SAVED
    values = settings.model_dump(include=given, exclude_none=True)
    if settings.boundary_file:
        yield _BOUNDARY, (settings.home / settings.boundary_file.expanduser()).read_text("utf-8-sig")
        values["boundary_file"] = _BOUNDARY
    plain = json.dumps(
        values, default=lambda each: each.get_secret_value() if isinstance(each, SecretStr) else str(each)
    )
    yield _SETTINGS, tomli_w.dumps(json.loads(plain))
    for path in (settings.home / NETWORK_FILE, *sorted((settings.home / LAYOUTS_FOLDER).glob("*.toml"))):
        if path.exists():
            yield path.relative_to(settings.home).as_posix(), path.read_text("utf-8-sig")
