"""`hazecast demo` and `hazecast up`, as a newcomer runs them."""

import signal
from concurrent.futures import ThreadPoolExecutor

import psutil

from hazecast.times import DAY, HOUR, hours_between
from hazecast_cli.runtime.embedded_broker import free_port
from tests.support.data import at
from tests.support.processes import eventually, get_json, kill


def all_gone(processes):
    return not [each for each in processes if each.is_running() and each.status() != psutil.STATUS_ZOMBIE]


def test_the_demo_serves_every_model_apart_from_real_data_and_stops_cleanly(services, home, monkeypatch):
    monkeypatch.setenv("HAZECAST_TRAINING_STEPS", "10")
    monkeypatch.setenv("HAZECAST_DATABASE_URL", f"sqlite:///{home}/real.db")
    port = free_port()
    demo = services.start("demo", "--port", port)

    def current(name):
        """Until this hour's is issued, a rehearsed one is served as stale."""
        forecast = get_json(port, f"/v1/stations/centre/forecast?model={name}")
        return forecast and not forecast["stale"] and forecast

    for name in ("persistence", "climatology", "rnn", "stl-convlstm-gru", "hazenet", "auto"):
        forecast = eventually(lambda name=name: current(name), 600)
        assert (forecast["model"], forecast["simulated"]) == (name, True)
    assert get_json(port, "/v1/forecast")["model"] == "auto"
    eventually(lambda: "past forecasts are all issued" in services.log("demo"), 300)
    past = get_json(port, "/v1/stations/centre/past-forecasts")["hours"]
    assert past
    assert all(at(hour["start"]) - at(hour["origin"]) >= 23 * HOUR for hour in past)
    assert eventually(lambda: get_json(port, "/v1/scorecard")["models"].get("auto"))["runs"] > 0
    assert eventually(lambda: get_json(port, "/v1/warnings/proposals")["alerts"])
    concerns = {node["station"]: node["concerns"] for node in get_json(port, "/v1/nodes")["nodes"]}
    assert (concerns["school"], concerns["village"], concerns["centre"]) == (["silent"], ["low_battery"], [])
    city = get_json(port, "/v1/aqi")["city"]
    assert (city["stations"], city["stale"], "made up" in city["notice"]) == (6, False, True)
    children = psutil.Process(demo.pid).children(recursive=True)
    demo.send_signal(signal.SIGINT)
    assert demo.wait(60) == 0
    eventually(lambda: all_gone(children))
    assert f"http://127.0.0.1:{port}" in services.log("demo")
    assert "Traceback" not in services.log("demo")
    assert not (home / "real.db").exists()


def test_the_demo_replays_a_history_through_the_radio(services, tmp_path):
    start, port = at("2015-01-01T00:00Z"), free_port()
    rows = [f"hall,{hour.isoformat()},{10 + hour.hour}" for hour in hours_between(start, start + 6 * DAY)]
    (tmp_path / "history.csv").write_text("\n".join(["code,date,pm2.5", *rows]))
    demo = services.start("demo", "--port", port, "--history", tmp_path / "history.csv")
    eventually(lambda: "Current AQI" in services.log("demo"))
    history = eventually(lambda: get_json(port, "/v1/stations/hall/history"))
    assert "replayed" in history["notice"]
    assert [hour["values"] for hour in history["periods"]] == [
        {"pm25": 10 + at(hour["start"]).hour} for hour in history["periods"]
    ]
    assert at(history["periods"][-1]["end"]) - at(history["periods"][0]["start"]) == 48 * HOUR
    children = psutil.Process(demo.pid).children(recursive=True)
    kill(demo)
    eventually(lambda: all_gone(children))  # no service outlives a supervisor that is killed


def test_the_demo_empties_only_a_folder_that_it_made(services, home):
    (home / "demo").mkdir(parents=True)
    (home / "demo" / "mine.txt").touch()
    assert services.start("demo", "--port", free_port()).wait(60) == 1
    assert (home / "demo" / "mine.txt").exists()


def test_up_reads_the_simulator_and_restarts_a_service_that_dies(services, hazecast):
    services.start("simulate")
    serial = eventually(lambda: services.log("simulate").partition("\n")[0])
    hazecast("station", "add", "roof")
    hazecast("node", "place", "0013A20051A00001", "roof", "--since", "2020-01-01")
    port = free_port()
    up = services.start("up", "--serial", serial, "--port", port)
    eventually(lambda: (get_json(port, "/v1/stations/roof/aqi") or {}).get("aqi"))
    with ThreadPoolExecutor(80) as clients:  # more than the API has threads or connections
        assert all(clients.map(lambda _: get_json(port, "/v1/stations/roof/aqi"), range(80)))
    [api] = [child for child in psutil.Process(up.pid).children() if "api" in child.cmdline()]
    api.kill()
    eventually(lambda: "The api service ended" in services.log("up"))
    assert eventually(lambda: get_json(port, "/v1/stations/roof/aqi"))["simulated"] is True
    up.send_signal(signal.SIGTERM)
    assert up.wait(60) == 0
