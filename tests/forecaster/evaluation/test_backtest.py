import json
import math
from types import SimpleNamespace

import pytest

from hazecast.measurements.quantities import POLLUTANTS
from hazecast.settings.loader import load_settings
from hazecast.times import DAY, HOUR, LATEST
from hazecast_forecaster.models.base import unpack
from hazecast_forecaster.training import tuning
from hazecast_forecaster.training.train import training_options
from hazecast_simulator.data.synthetic_city import made_up_city
from hazecast_store.tables import model_versions, tuning_trials
from tests.support.data import BEIJING, at, read_csv, store_hours

ORIGIN = at("2026-02-10T09:00")


@pytest.fixture
def city(database):
    stations = made_up_city(ORIGIN - 40 * DAY, ORIGIN + 5 * DAY, BEIJING)
    stations = dict(list(stations.items())[4:6])
    for hours in stations.values():  # a gap up to the origin tempts a fill from the future
        del hours[ORIGIN - HOUR]["pm10"]
    store_hours(database, stations, simulated=True)
    return stations


@pytest.fixture
def backtest(hazecast, tmp_path):
    def run(model, *options):
        span = ["--from", ORIGIN.isoformat(), "--to", (ORIGIN + 25 * HOUR).isoformat(), "--every", "25h"]
        result = hazecast(
            "backtest", "--model", model, *span, "--steps", 10, "--out", tmp_path / "f.csv", *options
        )
        return result.out, read_csv(tmp_path / "f.csv")

    return run


@pytest.mark.parametrize("model", ["persistence", "climatology", "rnn", "stl-convlstm-gru", "auto"])
def test_changing_everything_after_an_origin_gives_the_same_forecast(database, city, backtest, model):
    _, before = backtest(model)
    changed = {
        place: {
            hour: {name: value / 3 + 1 for name, value in values.items()}
            for hour, values in hours.items()
            if hour >= ORIGIN
        }
        for place, hours in city.items()
    }
    store_hours(database, changed | {"a newcomer": next(iter(changed.values()))})
    _, after = backtest(model)  # trains again, so this also shows that training repeats
    first = 8 * 72
    assert {row["origin"] for row in before[:first]} == {"2026-02-10T09:00:00+08:00"}
    assert after[:first] == before[:first]
    assert after[first:] != before[first:]


def test_another_seed_gives_another_network(city, backtest):
    assert backtest("rnn", "--seed", 1)[1] != backtest("rnn", "--seed", 2)[1]


def test_scores_agree_with_the_file(city, backtest):
    out, rows = backtest("climatology", "--json")
    observed = {place.id: hours for place, hours in city.items()}
    errors = [
        abs(
            float(row["q50"])
            - observed[row["station"]][at(row["origin"]) + (int(row["lead"]) - 1) * HOUR]["pm25"]
        )
        for row in rows
        if row["quantity"] == "pm25" and int(row["lead"]) <= 24
    ]
    score = json.loads(out)["hourly"]["pm25"]["1-24"]
    assert (score["scored"], score["mae"]) == (96, pytest.approx(sum(errors) / 96, abs=1e-3))
    baseline = json.loads(backtest("persistence", "--json")[0])["hourly"]["pm25"]["1-24"]
    assert score["persistence_mae"] == baseline["mae"]
    assert "on SIMULATED data" in backtest("climatology")[0]


def test_the_report_and_every_output_call_observed_weather_an_upper_bound(database, city, backtest, tmp_path):
    store_hours(database, {"a<b>": next(iter(city.values()))})
    out, _ = backtest("climatology", "--weather", "observed", "--report", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "UPPER BOUND" in out
    assert "UPPER BOUND" in page
    assert json.loads(backtest("persistence", "--weather", "observed", "--json")[0])["upper_bound"] is True
    assert (page.count("data:image/svg+xml"), "a&lt;b&gt;" in page) == (3, True)


def test_a_search_resumes_and_only_later_training_uses_it(database, city, hazecast, monkeypatch):
    def tune(trials_in_time):
        """The clock runs out after that many more trials."""
        with database.read() as connection:
            before = len(tuning_trials.newest_studies(connection, LATEST).get("mlp", []))

        def monotonic():
            with database.read() as connection:
                return 60.0 * (len(tuning_trials.newest_studies(connection, LATEST).get("mlp", [])) - before)

        monkeypatch.setattr(tuning, "time", SimpleNamespace(monotonic=monotonic))
        return hazecast("tune", "--model", "mlp", "--steps", 10, "--minutes", trials_in_time).out

    assert "Best of 2 trials" in tune(2)
    assert "Best of 5 trials" in tune(3)
    with database.read() as connection:
        best = min(tuning_trials.newest_studies(connection, LATEST)["mlp"], key=lambda trial: trial.error)
        assert training_options(connection, load_settings(), ORIGIN).tuned == {}
    hazecast("train", "--model", "mlp", "--steps", 10)
    with database.read() as connection:
        stored = unpack(model_versions.parameters(connection, model_versions.latest(connection)["mlp"]))
    assert stored["hypers"].tolist() == [list(best.settings["whole"].values())]


def test_a_worse_version_is_kept_but_not_served(database, hazecast):
    hours = next(iter(made_up_city(ORIGIN - 40 * DAY, ORIGIN, BEIJING).values()))
    for start, values in hours.items():  # a plain daily cycle, which more steps surely learn better
        values |= dict.fromkeys(POLLUTANTS, 50 + 30 * math.sin(start.hour * math.tau / 24))
    store_hours(database, {"a": hours}, simulated=True)
    assert "It is served" in hazecast("train", "--model", "mlp", "--steps", 150).out
    assert "It is not served: skill" in hazecast("train", "--model", "mlp", "--steps", 10).out
    assert "It is served" in hazecast("train", "--model", "mlp", "--steps", 150).out  # as good is good enough
    assert [each["state"] for each in json.loads(hazecast("models", "--json").out)] == [None, None, "served"]
