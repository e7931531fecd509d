"""A user's mistake ends in a message with the remedy, and in no traceback."""

import pytest


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["import", "nowhere.csv"], "no file or folder nowhere.csv"),
        (["export", "--out", "nowhere/out.csv"], "Cannot write nowhere/out.csv"),
        (["station", "add", "roof", "--lat", "40"], "both latitude and longitude"),
        (["train", "--model", "oracle"], "Choose one of: persistence"),
        (["train"], "hazecast import"),
        (["backtest", "--model", "rnn", "--from", "2020-01-01T00:30", "--to", "2020-02-01"], "on the hour"),
    ],
)
def test_mistakes_get_a_remedy(hazecast, arguments, message):
    assert message in hazecast(*arguments, code=1).err


@pytest.mark.parametrize(
    ("name", "value", "command", "message"),
    [
        ("MQTT_URL", "mqtt://broker..invalid", "station list", "write it like mqtt://"),
        ("DATABASE_URL", "postgresql://127.0.0.1:1/air?ssl=true", "station list", "no option 'ssl'"),
        ("BOUNDARY_FILE", "gone.geojson", "backup b.zip", "gone.geojson"),
    ],
)
def test_a_bad_setting_is_named(database, hazecast, monkeypatch, tmp_path, name, value, command, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(f"HAZECAST_{name}", value)
    assert message in hazecast(*command.split(), code=1).err
