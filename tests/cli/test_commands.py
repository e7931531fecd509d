import subprocess
import sys

import pytest

from hazecast_cli.runtime.embedded_broker import free_port


def test_a_station_name_is_not_markup(hazecast):
    hazecast("station", "add", "roof", "--name", "[/bold] :smile:", "--lat", "-33.9", "--lon", "18.4")
    assert "[/bold] :smile:" in hazecast("station", "list").out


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


@pytest.mark.parametrize("command", ["gateway", "up"])
def test_a_wrong_serial_port(services, tmp_path, command):
    more = ["--port", free_port()] if command == "up" else []
    assert services.start(command, "--serial", tmp_path / "ttyUSB9", *more).wait(60) == 1
    [line] = services.log(command).splitlines()
    assert line.startswith(f"Error: Cannot open the serial port {tmp_path}/ttyUSB9: no such file")


def without_extras(*arguments):
    blocked = [
        "numpy",
        "pandas",
        "sqlalchemy",
        "alembic",
        "psycopg",
        "fastapi",
        "dateutil",
        "amqtt",
        "tensorflow",
    ]
    program = (
        f"import sys; sys.modules.update(dict.fromkeys({blocked})); from hazecast_cli.main import run; run()"
    )
    return subprocess.run(
        [sys.executable, "-c", program, *map(str, arguments)], capture_output=True, text=True
    ).stderr


def test_the_base_install_runs_the_gateway_and_names_a_missing_extra(tmp_path):
    assert "Cannot open the serial port" in without_extras("gateway", "--serial", tmp_path / "none")
    assert "pip install '.[server]'" in without_extras("station", "list")
    assert "pip install '.[forecaster]'" in without_extras("demo")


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


def test_a_token_only_reads_by_default(hazecast):
    assert "the scope read." in hazecast("token", "create", "viewer").err
