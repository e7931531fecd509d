"""A placement that would rewrite history needs confirming, is recorded, and can be undone."""

import re

import pytest

from hazecast.times import DAY
from tests.support.api import Clock, client_for
from tests.support.data import NODE, at, deliver, listed
from tests.support.reports import OTHER_NODE, START, quarters, watch_two_stations

AS_PLACED = [("east", "10:00", "10.0"), ("west", "11:00", "20.0")]


@pytest.fixture
def hours(any_database, database, hazecast, tmp_path):
    watch = watch_two_stations(hazecast, tmp_path)
    hazecast("node", "place", NODE, "east", "--since", "2026-06-01")
    hazecast("node", "place", NODE, "west", "--since", "2026-06-01T11:00")
    deliver(database, quarters(START, *[10] * 4, *[20] * 4))
    return watch


def test_a_wrong_year_is_shown_then_confirmed_then_undone(hazecast, hours):
    wrong = "node", "place", NODE, "east", "--since", "2025-06-01T12:00"
    refusal = hazecast(*wrong, code=1).err
    assert "east from 2026-06-01T00:00:00+08:00 to 2026-06-01T11:00:00+08:00; west from" in refusal
    assert "--replace" in refusal
    assert "--replace" in hazecast("node", "retire", NODE, "--since", "2025-06-01", code=1).err
    assert hours() == AS_PLACED

    [key] = re.findall(r"`hazecast node undo (\d+)`", hazecast(*wrong, "--replace").out)
    assert hours() == [("east", "10:00", "10.0"), ("east", "11:00", "20.0")]
    [entry] = [entry["action"] for entry in listed(hazecast, "audit") if f"change {key}" in entry["action"]]
    assert "west from 2026-06-01T11:00:00+08:00 on" in entry

    assert "moved again" in hazecast("node", "undo", 2, code=1).err
    hazecast("node", "undo", key)
    assert hours() == AS_PLACED
    assert f"no change {key}" in hazecast("node", "undo", key, code=1).err


def test_the_api_asks_and_undoes_too(database, hazecast, hours):
    api = client_for(database, Clock(at("2026-06-02")), hazecast, "operate")
    route = f"/v1/nodes/{NODE}/placement"
    wrong = {"station": "east", "since": "2025-06-01T12:00:00+08:00"}
    refusal = api.post(route, json=wrong)
    assert (refusal.status_code, refusal.json()["code"]) == (409, "confirmation_needed")
    assert refusal.json()["replaces"] == [
        {"station": "east", "since": "2026-06-01T00:00:00+08:00", "until": "2026-06-01T11:00:00+08:00"},
        {"station": "west", "since": "2026-06-01T11:00:00+08:00", "until": None},
    ]
    placed = api.post(route, json=wrong | {"replace": True}).json()
    assert placed["station"] == "east"
    undo = f"/v1/placement-changes/{placed['change']}/undo"
    assert api.post(undo).status_code == 204
    assert api.post(undo).json()["code"] == "cannot_undo"
    assert hours() == AS_PLACED


def test_undoing_a_swap_puts_both_nodes_back(database, hazecast, hours):
    deliver(database, quarters(START, *[30] * 8, node=OTHER_NODE))
    hazecast("node", "swap", NODE, OTHER_NODE, "--since", "2026-06-01T11:00")
    assert hours() == [("east", "10:00", "10.0"), ("west", "11:00", "30.0")]
    hazecast("node", "undo", 3)
    assert hours() == AS_PLACED


@pytest.mark.parametrize("change", [("place", NODE, "east"), ("retire", NODE), ("swap", NODE, OTHER_NODE)])
def test_taking_a_long_stretch_of_readings_from_the_present_station_needs_confirming(
    database, hazecast, hours, change
):
    deliver(database, quarters(START + 20 * DAY, *[30] * 4) + quarters(START + 23 * DAY, *[40] * 4))
    before = hours()
    long_ago = "node", *change, "--since", "2026-06-01T11:15"
    refusal = hazecast(*long_ago, code=1).err
    assert f"23 days of readings of node {NODE} away from west" in refusal
    assert "--replace" in refusal
    assert hours() == before

    recent = hazecast("node", *change, "--since", "2026-06-20")
    assert ("west", "10:00", "30.0") not in hours()
    # On PostgreSQL the refused change has used up a number, so it is taken from the printout.
    hazecast("node", "undo", re.search(r"node undo (\d+)", recent.out + recent.err)[1])
    hazecast(*long_ago, "--replace")
    assert ("west", "11:00", "20.0") not in hours()


def test_a_swap_far_back_in_an_ended_placement_needs_confirming(hazecast, tmp_path):
    watch_two_stations(hazecast, tmp_path)
    hazecast("node", "place", NODE, "east", "--since", "2025-01-01")
    hazecast("node", "place", NODE, "west", "--since", "2026-01-01")
    swap = "node", "swap", NODE, OTHER_NODE, "--since", "2025-06-01"
    assert "east from 2025-01-01T00:00:00+08:00 to 2026-01-01" in hazecast(*swap, code=1).err
    hazecast(*swap, "--replace")
