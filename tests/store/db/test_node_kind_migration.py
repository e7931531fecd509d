"""Databases and backups from before the column `kind` get the right kind for every node."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from hazecast.settings.loader import load_settings
from hazecast_store.connect import open_database
from hazecast_store.db import dump, migrate
from hazecast_store.db.engine import Database
from hazecast_store.db.schema import metadata
from hazecast_store.tables import nodes
from hazecast_store.tables.nodes import NodeKind
from tests.support.data import NODE, listed

FORMATS = Path(__file__).parents[2] / "formats"
RELEASED_BACKUP = FORMATS / "backup-1.zip"


def load_dump(revision, url, folder, more_addresses=()):
    """Give the database at `url` the schema and the rows of a dump, without migrating it further."""
    path = folder / "dump.db"
    with closing(sqlite3.connect(path)) as stored, stored:
        stored.executescript((FORMATS / f"database-{revision}.sql").read_text())
        for address in more_addresses:
            stored.execute("INSERT INTO nodes (address, simulated) VALUES (?, 0)", [address])
    with (
        closing(Database(path)) as source,
        closing(Database(url)) as target,
        source.read() as reading,
        target.write(lock="migrate") as writing,
    ):
        migrate.upgrade(writing, revision)
        source_tables = dump.tables(reading)
        for name, table in dump.tables(writing).items():
            columns = source_tables[name].columns.keys()
            dump.write_rows(writing, table, columns, dump.read_rows(reading, source_tables[name]))


def stored_kinds():
    with closing(open_database(load_settings())) as database, database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
        return {node.address: node.kind for node in nodes.list_all(connection)}


@pytest.fixture(params=["sqlite", "timescaledb"])
def unopened_url(request, database_url_for, tmp_path, monkeypatch):
    url = database_url_for(request.param, tmp_path, migrated=False)
    monkeypatch.setenv("HAZECAST_DATABASE_URL", url)
    return url


@pytest.mark.parametrize("revision", ["0001", "0002"])
def test_an_earlier_database_gets_its_kinds_and_keeps_its_addresses(revision, unopened_url, tmp_path):
    stand_ins = ["import:hall/sensor", "import:东四/calibrated"]
    load_dump(revision, unopened_url, tmp_path, stand_ins)
    assert stored_kinds() == {
        NODE: NodeKind.RADIO,
        "import:hall": NodeKind.IMPORT,
        "import:hall/sensor": NodeKind.IMPORT,
        "import:东四/calibrated": NodeKind.IMPORT,
    }


def test_the_present_format_holds_the_kinds(unopened_url, tmp_path):
    load_dump("0003", unopened_url, tmp_path)
    assert stored_kinds() == {
        NODE: NodeKind.RADIO,
        "import:hall": NodeKind.IMPORT,
        "import:hall/sensor": NodeKind.IMPORT,
    }


def test_an_import_after_the_migration_goes_to_the_same_stand_in(unopened_url, hazecast, tmp_path):
    load_dump("0002", unopened_url, tmp_path)
    file = tmp_path / "more.csv"
    file.write_text(
        "time,station,pm25 (ug/m3)\n2026-06-02T08:00+08:00,hall,5\n2026-06-02T09:00+08:00,hall,6\n"
    )
    hazecast("import", file, "--stamp", "start")
    assert stored_kinds() == {NODE: NodeKind.RADIO, "import:hall": NodeKind.IMPORT}
    assert [node["address"] for node in listed(hazecast, "node", "list")] == [NODE]


@pytest.mark.parametrize("was_opened", [False, True], ids=["never opened", "opened and empty"])
def test_a_released_backup_restores_with_the_right_kinds(was_opened, unopened_url, hazecast):
    if was_opened:
        # Any command migrates an empty database to a newer schema than the backup's.
        assert listed(hazecast, "station", "list") == []
    hazecast("restore", RELEASED_BACKUP)
    kinds = stored_kinds()
    station_ids = [station["id"] for station in listed(hazecast, "station", "list")]
    assert station_ids
    assert kinds == {f"import:{station_id}": NodeKind.IMPORT for station_id in station_ids}
