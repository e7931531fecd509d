"""The hours of an upgraded installation are derived again under the present rules."""

from contextlib import closing

import pytest
from sqlalchemy import text

from hazecast.settings.loader import load_settings
from hazecast.times import EARLIEST, LATEST
from hazecast_ingest.hourly.recompute import refresh_hours
from hazecast_store.connect import open_database
from hazecast_store.db.engine import Database
from hazecast_store.services import stations
from hazecast_store.tables import hourly_values
from tests.store.db.test_node_kind_migration import load_dump


@pytest.mark.parametrize("engine", ["sqlite", "timescaledb"])
def test_a_gap_that_a_sensor_filled_at_a_reference_is_a_gap_again(
    engine, database_url_for, tmp_path, monkeypatch
):
    url = database_url_for(engine, tmp_path, migrated=False)
    monkeypatch.setenv("HAZECAST_DATABASE_URL", url)
    load_dump("0002", url, tmp_path)
    # The release stored this with the dump's sensor beside its reference, whose third hour is a sentinel.
    with closing(Database(url)) as released, released.write() as connection:
        connection.execute(text("UPDATE placements SET station_key = 1"))
        connection.execute(text("DELETE FROM hourly WHERE station_key = 2"))
        connection.execute(
            text("UPDATE hourly SET pm25 = 11.5, basis = 'raw', flags = NULL WHERE pm25 IS NULL")
        )

    settings = load_settings()
    with closing(open_database(settings)) as database:
        refresh_hours(database, settings, LATEST)
        with database.read() as connection:
            key = stations.get(connection, "hall").key
            hours = hourly_values.between(connection, [key], EARLIEST, LATEST)[key]
    assert [(hour.values, hour.flags) for hour in hours.values()] == [
        ({"pm25": 30}, {}),
        ({"pm25": 40}, {}),
        ({}, {"pm25": "sentinel"}),
    ]
