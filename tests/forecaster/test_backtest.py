import json

import pytest

from hazecast.times import DAY, HOUR
from hazecast_simulator.city import made_up_city
from tests.support.data import BEIJING, at, read_csv, store_hours

ORIGIN = at("2026-02-10T09:00")


@pytest.fixture
def city(database):
    stations = made_up_city(ORIGIN - 40 * DAY, ORIGIN + 5 * DAY, BEIJING)
    stations = dict(list(stations.items())[-2:])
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


@pytest.mark.parametrize("model", ["persistence", "climatology", "rnn", "stl-convlstm-gru"])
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
    score = json.loads(out)["scores"]["pm25"]["1-24"]
    assert (score["scored"], score["mae"]) == (96, pytest.approx(sum(errors) / 96, abs=1e-3))
    baseline = json.loads(backtest("persistence", "--json")[0])["scores"]["pm25"]["1-24"]
    assert score["persistence_mae"] == baseline["mae"]
    assert "on simulated data" in backtest("climatology")[0]
