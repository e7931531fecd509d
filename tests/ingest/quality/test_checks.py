import math
from datetime import timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hazecast.geo.station import Place
from hazecast.measurements.quantities import POLLUTANTS
from hazecast.measurements.reading_batch import ReadingBatch
from hazecast.settings.loader import load_settings
from hazecast.settings.model import Settings
from hazecast.times import DAY, EARLIEST, HOUR, LATEST
from hazecast_forecaster.data.load import load_panel, training_history
from hazecast_ingest.alerts.monitor import HealthMonitor
from hazecast_ingest.files.importer import Importer
from hazecast_ingest.hourly.recompute import refresh_hours
from hazecast_ingest.quality import apply_flags
from hazecast_ingest.quality.checks import judge_station
from hazecast_store.services import stations
from hazecast_store.services.retention import tidy_readings
from hazecast_store.tables import hourly_values
from tests.support.data import BEIJING, NODE, at, deliver, exported, listed, report, store_hours

START = at("2026-06-01T00:00")


def air(hour, station=0):
    level = 1 + 0.3 * math.sin(hour / 5 + station / 9) + 0.01 * (hour % 3)
    return {"pm25": round(50 * level, 2), "pm10": round(80 * level, 2), "no2": round(40 * level, 2)}


def city(change, hours=72, first=0):
    """`change` gives the faults of the station "a" by hour. Three stations around it are sound."""
    sound = {
        name: {START + h * HOUR: air(h, at) for h in range(first, hours)} for at, name in enumerate("abcd")
    }
    return sound | {"a": {START + h * HOUR: air(h) | change(h) for h in range(first, hours)}}


def flags(database, station="a"):
    with database.read() as connection:
        key = stations.get(connection, station).key
        found = hourly_values.flagged(connection, [key], EARLIEST, LATEST)
        return {
            ((start - START) // HOUR, name): (flag, name in hour.values)
            for _, start, hour in found
            for name, flag in hour.flags.items()
        }


def during(first, last, values):
    return lambda hour: (values(hour) if callable(values) else values) if first <= hour <= last else {}


def scaled(factor, *names):
    return lambda hour: {name: air(hour)[name] * factor for name in names}


def marked(first, last, names, flag, is_valid=False):
    return {(hour, name): (flag, is_valid) for hour in range(first, last + 1) for name in names.split()}


@pytest.mark.parametrize(
    ("change", "grade", "expected"),
    [
        (during(30, 37, {"no2": 41}), "reference", marked(30, 37, "no2", "stuck")),
        (during(30, 35, {"no2": 41}), "reference", {}),
        (during(30, 35, {"no2": 41}), "sensor", marked(30, 35, "no2", "stuck")),
        (during(30, 30, {"pm10": 900}), "reference", marked(30, 30, "pm10", "spike")),
        (during(30, 30, {"pm25": 700, "pm10": 900}), "reference", {}),
        (
            during(30, 31, {"pm25": 60, "pm10": 9}),
            "reference",
            marked(30, 31, "pm25 pm10", "pm25_above_pm10", True),
        ),
        (during(30, 31, {"pm25": 60, "pm10": 9}), "sensor", marked(30, 31, "pm25 pm10", "pm25_above_pm10")),
        (during(30, 41, scaled(10, "no2")), "reference", marked(30, 41, "no2", "tenfold")),
        (
            during(30, 37, scaled(10, "pm25", "pm10")),
            "sensor",
            marked(30, 37, "pm25 pm10", "neighbours", True),
        ),
        (during(30, 41, scaled(10, "pm25", "pm10")), "sensor", marked(30, 41, "pm25 pm10", "tenfold")),
        (
            during(30, 41, scaled(10, "pm25", "pm10", "no2")),
            "sensor",
            marked(30, 41, "pm25 pm10 no2", "neighbours", True),
        ),
        (during(30, 30, {"pm25": 999.9, "pm10": 1999.9}), "sensor", marked(30, 30, "pm25 pm10", "saturated")),
        (during(30, 30, {"pm10": 9999}), "reference", marked(30, 30, "pm10", "sentinel")),
    ],
)
def test_each_fault_gets_its_flag_and_a_fire_keeps_its_values(database, change, grade, expected):
    store_hours(database, city(change), checked=True, grade=grade)
    assert (flags(database), flags(database, "b")) == (expected, {})


def test_a_dust_storm_that_the_neighbours_have_too_is_valid(database):
    storm = city(lambda _: {})
    for hours, peak in zip(storm.values(), (2911, 2500, 2700, 1900), strict=True):
        hours[START + 30 * HOUR]["pm10"] = peak
    store_hours(database, storm, checked=True)
    assert flags(database) == {}


def series(name, values):
    return {START + hour * HOUR: {name: value} for hour, value in enumerate(values)}


@pytest.mark.parametrize(
    ("around", "hours", "expected"),
    [
        (lambda _: 999, 30, {}),
        (lambda hour: 900 + hour, 30, {}),
        (lambda hour: 400 + hour, 9, marked(0, 8, "pm10", "stuck")),
        (lambda _: 950, 9, marked(1, 8, "pm10", "stuck", True)),
        (None, 9, marked(0, 8, "pm10", "stuck", True)),
        (None, 24, marked(0, 23, "pm10", "stuck")),
    ],
)
def test_the_top_of_the_range_stays_unless_a_neighbour_or_a_whole_day_refutes_it(
    database, around, hours, expected
):
    others = {"b": series("pm10", map(around, range(hours)))} if around else {}
    store_hours(database, {"a": series("pm10", [999] * hours)} | others, checked=True)
    assert flags(database) == expected


def test_a_spike_is_a_doubt_until_coordinates_give_it_a_witness(any_database, database, hazecast):
    hours = {Place("a", None, 40, 116): series("pm25", [30, 400, 31]), "b": series("pm25", [30, 32, 31])}
    store_hours(database, hours, checked=True)
    assert flags(database) == marked(1, 1, "pm25", "spike", True)
    for latitude, is_valid in ((40.1, False), (30, True)):
        hazecast("station", "add", "b", "--lat", latitude, "--lon", 116)
        assert flags(database) == marked(1, 1, "pm25", "spike", is_valid)


@pytest.mark.parametrize("order", [1, -1])
def test_each_value_has_the_limits_of_its_own_grade(any_database, database, order):
    for name, grade in (("pm25", "reference"), ("pm10", "sensor"))[::order]:
        store_hours(database, {"a": series(name, [30, 41, 41, 41, 41, 50])}, checked=True, grade=grade)
    assert flags(database) == marked(1, 4, "pm10", "stuck")


def test_training_sees_the_stations_and_hours_that_only_later_hours_flag(database):
    store_hours(database, {"a": series("pm25", [41] * 8), "b": series("pm25", [30, 31])}, checked=True)
    with database.read() as connection:
        earlier, later = (training_history(connection, START + hours * HOUR, BEIJING) for hours in (7, 8))
    assert earlier.values[0, :, 0].tolist() == [41] * 7
    assert (later.station_ids, later.hours) == (("b",), 2)


def test_a_long_mark_looks_up_only_the_stored_hours(any_database, database, hazecast, monkeypatch):
    store_hours(database, {"a": series("pm25", range(5))})
    asked, look_up = [], hourly_values.at
    monkeypatch.setattr(hourly_values, "STARTS_PER_QUERY", 2)
    monkeypatch.setattr(hourly_values, "at", lambda *given: asked.extend(given[2]) or look_up(*given))
    hazecast("flag", "set", "a", "--since", "1990-01-01", "--until", "2099-01-01", "--reason", "indoors")
    assert (flags(database), len(asked)) == (marked(0, 4, "pm25", "operator"), 5)


def test_north_is_zero_in_copied_hours_too(any_database, database, hazecast, tmp_path):
    store_hours(database, {"a": series("wind_direction", [360, 359.5])})
    assert [row["value"] for row in exported(hazecast, tmp_path)] == ["0.0", "359.5"]


def test_deleting_raw_readings_freezes_only_the_hours_of_radio_nodes(
    any_database, database, hazecast, tmp_path
):
    def values():
        return [row["value"] for row in exported(hazecast, tmp_path)]

    store_hours(database, {"a": series("pm25", [100])})
    hazecast("node", "place", NODE, "a", "--since", (START + DAY).isoformat())
    deliver(database, [report(START + DAY, {"pm25": 7}, interval_s=3600)], now=START + 2 * DAY)
    tidy_readings(database, Settings(keep_raw_days=35), START + 50 * DAY)
    store_hours(database, {"a": series("pm25", [10])})
    assert values() == ["10.0", "7.0"]
    assert (hazecast("imports", "undo", 1, 2).err, values()) == ("", ["7.0"])
    said = hazecast("node", "maintenance", NODE, "--since", START.isoformat()).err
    assert "the hours of a in which a radio node stood there" in said
    hazecast("station", "add", "b")
    assert "cannot move" in hazecast("node", "place", NODE, "b", "--since", START.isoformat(), code=1).err
    unheard = "node", "place", "0013A20040000099", "b", "--since", START.isoformat()
    assert "cannot move" in hazecast(*unheard, code=1).err
    assert values() == ["7.0"]


@pytest.mark.parametrize(
    ("minutes", "value"),
    [
        ([1, 4, 12, 19, 31, 38, 46, 54], "10.0"),
        ([0, 5, 15, 25, 30, 40, 45, 55], ""),
        ([1, 4, 12, 19, 27], ""),
    ],
)
def test_a_logger_without_a_fixed_pace_covers_the_time_between_its_samples(
    database, hazecast, tmp_path, minutes, value
):
    rows = {START + timedelta(minutes=each): {"pm25": 10} for each in minutes}
    with database.write(lock="network") as connection:
        Importer(connection, "test", START).add_batches([ReadingBatch.from_rows(Place("a"), 300, rows)])
    refresh_hours(database, Settings(), LATEST)
    assert [row["value"] for row in exported(hazecast, tmp_path)] == [value]


def test_verdicts_do_not_depend_on_how_the_hours_arrive(any_database, database, monkeypatch):
    monkeypatch.setattr(apply_flags, "WINDOW_STATION_HOURS", 1)

    def change(hour):
        return during(90, 105, scaled(10, "no2"))(hour) | during(20, 20, {"pm10": 900})(hour)

    for first, last in ((100, 200), (0, 21), (95, 100), (21, 95)):
        for name, hours in city(change, last, first).items():
            store_hours(database, {name: hours}, checked=True)
    assert flags(database) == marked(90, 105, "no2", "tenfold") | marked(20, 20, "pm10", "spike")


@settings(max_examples=40)
@given(st.integers(0, 10_000), st.integers(1, 99))
def test_what_is_invalid_by_an_hour_is_what_the_hours_until_then_show(seed, cut):
    generator = np.random.default_rng(seed)
    values = np.round(generator.lognormal(3.5, 0.3, (4, 100, len(POLLUTANTS))))
    for _ in range(12):
        first, column = generator.integers(100), generator.integers(len(POLLUTANTS))
        stretch = values[0, first : first + generator.choice([1, 3, 7, 15, 30]), column]
        stretch[:] = [stretch * 20, stretch / 20, stretch[0], 3, 999, np.nan][generator.integers(6)]
    values[0, generator.integers(80) :, :2] *= generator.choice([1, 10])
    values[1:, generator.integers(100) :, 1] = generator.choice([np.nan, 999, 600])
    is_reference = np.full(values[0].shape, seed % 2 == 0)
    whole, so_far = (
        judge_station(values[0, :end], is_reference[:end], values[1:, :end]) for end in (100, cut)
    )
    known_by_then = whole.invalid & (np.arange(100)[:, None] + whole.known_after_hours < cut)
    assert (known_by_then[:cut] == so_far.invalid).all()


def test_a_backtest_sees_a_value_until_the_hours_that_flag_it(database):
    store_hours(
        database,
        city(lambda h: during(30, 40, {"no2": 41})(h) | during(50, 50, {"pm10": 900})(h)),
        checked=True,
    )
    with database.read() as connection:
        known = stations.list_all(connection)
        panel = load_panel(connection, known, START, START + 72 * HOUR, BEIJING)
        training = load_panel(connection, known, START, START + 51 * HOUR, BEIJING)

    def seen(origin, hour, name):
        return panel.window(START + origin * HOUR, origin).values[0, hour, POLLUTANTS.index(name)]

    assert (seen(37, 30, "no2"), seen(51, 50, "pm10"), training.values[0, 50, 1]) == (41, 900, 900)
    assert np.isnan([seen(38, 30, "no2"), seen(52, 50, "pm10")]).all()


def test_an_operator_sets_and_clears_flags_and_takes_both_back(any_database, database, hazecast):
    store_hours(database, city(during(30, 30, {"pm10": 900})), checked=True)
    hazecast(
        "flag",
        "clear",
        "a",
        "--since",
        "2026-06-02T06:00",
        "--until",
        "2026-06-02T07:00",
        "--reason",
        "a bonfire",
        "--quantity",
        "pm10",
    )
    hazecast(
        "flag",
        "set",
        "a",
        "--since",
        "2026-06-01T01:30",
        "--until",
        "2026-06-01T03:00",
        "--reason",
        "inlet off",
    )
    assert flags(database) == marked(30, 30, "pm10", "cleared", True) | marked(
        1, 2, "pm25 pm10 no2", "operator"
    )
    assert [each["reason"] for each in listed(hazecast, "flag", "list")] == ["a bonfire", "inlet off"]
    for key in (1, 2):
        hazecast("flag", "revoke", key)
    assert listed(hazecast, "flag", "summary") == [
        {"station": "a", "quantity": "pm10", "flag": "spike", "still_valid": False, "hours": 1}
    ]


def test_a_lone_wild_sample_is_left_out_of_its_hour(database, hazecast, tmp_path):
    hazecast("station", "add", "a")
    hazecast("node", "place", NODE, "a", "--since", "2026-01-01")
    deliver(
        database,
        [
            report(START + timedelta(minutes=n), {"pm25": 800 if n == 9 else 10}, interval_s=60)
            for n in range(60)
        ],
    )
    assert [(row["value"], row["flags"]) for row in exported(hazecast, tmp_path)] == [("10.0", "raw")]


def test_slow_drift_raises_a_notice_for_that_station_alone(database, hazecast):
    hours = 91 * 24
    store_hours(database, city(lambda hour: scaled(0.5 ** (hour / hours), "pm25")(hour), hours))
    HealthMonitor(database, load_settings(), START).check_drift(START + 91 * DAY)
    assert [(each["rule"], each["subject"]) for each in listed(hazecast, "alerts")] == [("drift-pm25", "a")]


def test_a_station_at_zero_zero_has_no_location(hazecast):
    assert "unknown location" in hazecast("station", "add", "a", "--lat", 0, "--lon", 0).out
