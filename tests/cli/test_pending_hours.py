"""After an import that was killed before its hourly values, commands give the values and the API says so."""

import json

import pytest

from hazecast_ingest.files.importer import import_file
from hazecast_ingest.files.options import ReadOptions
from hazecast_store.services.context import Actor
from hazecast_store.tables import hourly_values
from tests.support.api import Clock, client_for
from tests.support.data import BEIJING, at, exported

NOW = at("2026-07-01")


@pytest.fixture(autouse=True)
def killed_import(database, tmp_path):
    rows = "".join(f"a,2026-06-01 {hour:02}:00,{20 + hour}\n" for hour in range(24))
    path = tmp_path / "day.csv"
    path.write_text("station,time,pm25\n" + rows, encoding="utf-8")
    import_file(database, path, ReadOptions(timezone=BEIJING, stamp="start"), BEIJING, Actor("test", NOW))


def test_an_export_has_the_values(hazecast, tmp_path):
    assert len(exported(hazecast, tmp_path)) == 24


def test_the_api_says_that_hours_are_pending_and_the_command_derives_them(database, hazecast, tmp_path):
    api = client_for(database, Clock(NOW), hazecast, "operate")
    assert api.get("/v1/report?period=2026-06-01").json()["hours_pending"]
    assert "are pending" in api.get("/v1/report?period=2026-06-01&format=html").text
    assert not api.get("/v1/report?period=2026-05").json()["hours_pending"]

    hazecast("report", "2026-06-01", "--out", tmp_path / "report.json")
    report = json.loads((tmp_path / "report.json").read_text())
    assert not report["hours_pending"]
    assert report["places"][-1]["pollutants"]["pm25"]["valid_days"] == 1


@pytest.mark.parametrize(
    "command",
    [("train", "--model", "climatology"), ("backtest", "--from", "2026-05-01", "--to", "2026-05-02")],
)
def test_training_derives_them_before_it_judges_the_history(database, hazecast, command):
    assert "pending" in hazecast(*command, code=1).err
    with database.read() as connection:
        assert hourly_values.newest_start(connection) == at("2026-06-01T23:00")
