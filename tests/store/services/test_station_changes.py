"""Changing and removing stations, by command and over HTTP, and what follows for the figures."""

import pytest

from hazecast.geo.station import Place
from hazecast.times import DAY, HOUR
from tests.support.api import Clock, client_for
from tests.support.data import NODE, at, exported, listed, steady, store_hours

FIRST_DAY = at("2026-06-01")
NOW = FIRST_DAY + 3 * DAY + HOUR / 2


@pytest.fixture(autouse=True)
def steady_values_are_not_stuck(monkeypatch):
    monkeypatch.setenv("HAZECAST_QUALITY_CHECKS", "false")


@pytest.fixture
def get(database):
    """Each request has an application of its own, so that no remembered reply is served."""
    store_hours(
        database, {"old": steady(FIRST_DAY, 48, {"pm25": 115}), "new": steady(FIRST_DAY, 72, {"pm25": 35})}
    )
    return lambda path: client_for(database, Clock(NOW)).get(f"/v1/{path}").json()


def daily_pm25(get):
    days = get("history?period=day&start=2026-06-01")["periods"]
    return [day["pollutants"]["pm25"]["value"] for day in days]


def reported_ids(get, period):
    return [place["id"] for place in get(f"report?period={period}")["places"][1:]]


def roles(hazecast):
    return {station["id"]: station["role"] for station in listed(hazecast, "station", "list")}


def last_audited(hazecast):
    return listed(hazecast, "audit")[0]["action"]


def test_a_role_changes_the_citys_past_and_can_be_automatic_again(get, hazecast):
    hazecast("station", "set", "OLD", "--role", "Traffic", "--district", "  Old   Town ")
    assert daily_pm25(get) == [35, 35, 35]
    assert get("stations/old")["district"] == "Old Town"
    assert last_audited(hazecast).endswith("role traffic, was auto; district Old Town, was none")

    hazecast("station", "set", "old", "--name", "Hall")
    assert (get("stations/old")["role"], get("stations/old")["district"]) == ("traffic", "Old Town")

    hazecast("station", "set", "old", "--role", "auto", "--district", "")
    assert daily_pm25(get) == [75, 75, 35]
    station = get("stations/old")
    assert (station["role"], station["role_is_set"], station["district"]) == ("assessment", False, None)
    assert get("areas")["districts"] == []


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (["set", "nwe", "--role", "traffic"], "Did you mean 'new'?"),
        (["set", "new"], "Say what to change"),
        (["add", "third", "--role", "urban"], "'urban' is not a role"),
        (["add", "third", "--district", "x" * 65], "at most 64"),
        (["remove", "nowhere"], "There is no station"),
        (["remove", "new", "--since", "2099-01-01"], "in the future"),
    ],
)
def test_a_wrong_change_is_refused_and_stores_nothing(arguments, error, get, hazecast):
    assert error in hazecast("station", *arguments, code=1).err
    assert roles(hazecast) == {"new": "assessment", "old": "assessment"}


def test_a_removed_station_leaves_lists_and_later_reports_and_stays_in_earlier_ones(
    any_database, get, hazecast, tmp_path
):
    readings = exported(hazecast, tmp_path, "--raw")
    month = get("report?period=2026-06")
    assert "removed from 2026-06-03T00:00:00+08:00" in hazecast("station", "remove", "old").out
    assert last_audited(hazecast).startswith("removed the station old")

    assert list(roles(hazecast)) == ["new"]
    assert [station["id"] for station in get("aqi")["stations"]] == ["new"]
    assert [station["id"] for station in get("stations")["stations"]] == ["new"]
    assert listed(hazecast, "station", "list", "--all")[1]["retired_at"] == "2026-06-03T00:00:00+08:00"
    assert (reported_ids(get, "2026-06-02"), reported_ids(get, "2026-06-03")) == (["new", "old"], ["new"])
    assert get("report?period=2026-06") == month
    assert daily_pm25(get) == [75, 75, 35]
    assert exported(hazecast, tmp_path, "--raw") == readings

    hazecast("station", "add", "old")
    assert reported_ids(get, "2026-06-03") == ["new", "old"]


def test_values_after_a_station_closed_count_for_nothing(get, hazecast):
    hazecast("station", "remove", "old", "--since", "2026-06-02")
    assert daily_pm25(get) == [75, 35, 35]
    assert [day["values"]["pm25"] for day in get("report?period=2026-06")["places"][0]["days"]] == [
        75,
        35,
        35,
    ]
    assert get("analysis")["cycle"]["pm25"][0]["q50"] == 35


def test_sensors_take_over_only_from_when_the_last_assessment_station_closed(get, database, hazecast):
    store_hours(database, {"pole": steady(FIRST_DAY, 72, {"pm25": 250})}, grade="sensor")
    hazecast("station", "remove", "old")
    hazecast("station", "remove", "new", "--since", "2026-06-03")
    assert daily_pm25(get) == [75, 75, 250]
    assert [get(f"report?period=2026-06-0{day}")["indicative"] for day in (2, 3)] == [False, True]


def test_removing_a_station_frees_its_radios(hazecast):
    hazecast("station", "add", "roof")
    hazecast("node", "place", NODE, "roof", "--since", "2026-01-01")
    assert f"Node {NODE} is no longer placed" in hazecast("station", "remove", "roof").out
    assert listed(hazecast, "node", "list")[0]["station"] is None
    assert "was removed" in hazecast("node", "place", NODE, "roof", code=1).err


def test_the_automatic_role_follows_reference_data(any_database, database, hazecast):
    store_hours(database, {"a": steady(FIRST_DAY, 2, {"pm25": 35})})
    store_hours(
        database,
        {"a": steady(FIRST_DAY, 2, {"pm25": 35}), Place("b"): steady(FIRST_DAY, 2, {"pm25": 9})},
        grade="sensor",
    )
    assert roles(hazecast) == {"a": "assessment", "b": "supplementary"}
    hazecast("imports", "undo", 1)
    hazecast("node", "place", NODE, "b", "--grade", "reference")
    assert roles(hazecast) == {"a": "supplementary", "b": "assessment"}


def test_a_station_is_added_changed_and_removed_over_http(database, hazecast):
    client = client_for(database, Clock(NOW), hazecast, "operate")
    posted = {
        "id": "东四",
        "name": "Hall",
        "latitude": 39.9,
        "longitude": 116.4,
        "role": "source",
        "district": "东城",
    }
    added = client.post("/v1/stations", json=posted)
    assert added.status_code == 201
    assert added.json().items() >= posted.items()

    changed = client.post("/v1/stations", json={"id": "东四", "role": None})
    assert changed.status_code == 200
    assert changed.json() == added.json() | {"role": "supplementary", "role_is_set": False}

    assert client.delete("/v1/stations/东四").json()["retired_at"] is not None
    assert client.get("/v1/stations").json()["stations"] == []
    assert [entry["author"] for entry in listed(hazecast, "audit")[:3]] == ["token operate"] * 3


@pytest.mark.parametrize(
    "body",
    [{"id": "a/b"}, {"id": "a", "role": "urban"}, {"id": "a", "latitude": 40}, {"id": "a", "district": "\0"}],
)
def test_a_wrong_station_is_refused_over_http(body, database, hazecast):
    assert (
        client_for(database, Clock(NOW), hazecast, "operate").post("/v1/stations", json=body).status_code
        == 422
    )
    assert roles(hazecast) == {}


@pytest.mark.parametrize(("scope", "status"), [(None, 401), ("network", 403)])
def test_changes_need_the_scope_operate(scope, status, get, database, hazecast):
    client = client_for(database, Clock(NOW), hazecast, scope)
    assert client.post("/v1/stations", json={"id": "third"}).status_code == status
    assert client.delete("/v1/stations/old").status_code == status
    assert list(roles(hazecast)) == ["new", "old"]
