import subprocess
import sys

import pytest

from hazecast_cli.runtime.embedded_broker import free_port


def test_aqi_tells_missing_from_not_monitored_and_keeps_text_as_text(hazecast, tmp_path):
    (tmp_path / "rows.csv").write_text("note,PM2.5,CO (ug/m3)\n=1+1,60.4,/\n-5,60.4,NaN\nfault,-999,12000\n")
    assert hazecast("aqi", tmp_path / "rows.csv", "--standard", "cn-2026").out.splitlines() == [
        "note,PM2.5,CO (ug/m3),aqi,category,primary",
        "'=1+1,60.4,/,100,Good,pm25",
        "-5,60.4,NaN,,,",
        "fault,-999,12000,104,Lightly polluted,co",
    ]


def test_aqi_prints_nothing_of_a_damaged_file(hazecast, tmp_path):
    (tmp_path / "rows.csv").write_text("pm25\n12\nhigh\n")
    result = hazecast("aqi", tmp_path / "rows.csv", "--standard", "us-2024", code=1)
    assert (result.out, "line 3" in result.err) == ("", True)


def test_aqi_refuses_a_mean_that_it_cannot_use_and_keeps_every_row(hazecast, tmp_path):
    (tmp_path / "rows.csv").write_text("date,pm25_24h,pm10 raw\n2 Jan 2024,,\n3 Jan 2024,300,1\n")
    assert "Add --daily" in hazecast("aqi", tmp_path / "rows.csv", "--standard", "cn-2012", code=1).err
    result = hazecast("aqi", tmp_path / "rows.csv", "--standard", "cn-2012", "--daily")
    assert [line.split(",")[3] for line in result.out.splitlines()] == ["aqi", "", "350"]
    assert "Not read: pm10 raw" in result.err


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
