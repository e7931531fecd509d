"""The `node` commands that place nodes and set them up."""

import pytest

from hazecast.times import HOUR
from tests.support.data import CLEAN_AIR, NODE, at, deliver, listed, report, steady, store_hours

START = at("2026-06-01T10:00")
OTHER = "0013A20041000002"


@pytest.fixture(autouse=True)
def stations(database, hazecast):
    store_hours(database, {"hall": steady(START, 1, CLEAN_AIR)})
    hazecast("station", "add", "east")


def actions(hazecast):
    return [entry["action"] for entry in listed(hazecast, "audit")]


def test_a_first_placement_points_out_earlier_readings(database, hazecast):
    deliver(database, [report(START, {"pm25": 1})])
    said = hazecast("node", "place", NODE, "east", "--since", (START + HOUR).isoformat()).out
    assert "add --since 2026-06-01T10:00:00+08:00" in said
    said = hazecast("node", "place", NODE, "hall", "--since", START.isoformat(), "--replace").out
    assert "Its placement at east since 2026-06-01T11:00:00+08:00 is removed." in said
    assert "earlier readings" not in said


def test_a_swap_with_a_format_is_audited_step_by_step(hazecast):
    hazecast("node", "place", NODE, "east", "--since", "2026-01-01")
    hazecast("node", "swap", NODE, OTHER, "--since", "2026-02-01T08:00", "--payload", "text")
    assert actions(hazecast)[:3] == [
        f'set {OTHER}: payload {{"format":"text"}}',
        f"placed {OTHER} at east from 2026-02-01T00:00:00+00:00",
        f"took {NODE} from east at 2026-02-01T00:00:00+00:00",
    ]


def test_a_stand_in_is_named_in_any_case_and_is_no_radio(hazecast):
    hazecast("node", "set", "IMPORT:Hall", "--grade", "sensor")
    assert actions(hazecast)[0] == "set import:hall: grade sensor"
    assert listed(hazecast, "node", "list") == []


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["set", NODE], "Say what to set"),
        (["set", OTHER, "--interval", 60], "has not been heard or placed"),
        (["set", NODE, "--channel", "1=pm25"], "--channel goes with --payload"),
        (["set", "import:hall", "--interval", 60], "stands for imported files"),
        (["set", "import:nowhere", "--grade", "sensor"], "is not a node address"),
        (["place", "import:hall", "east"], "is not a node address"),
        (["retire", OTHER], "at no station then"),
        (["swap", NODE, NODE.lower()], "two addresses are the same"),
        (["swap", NODE, OTHER, "--since", "2025-01-01"], "at no station then"),
        (["maintenance", NODE, "--since", "2026-02-01", "--until", "2026-02-01"], "ends before it begins"),
        (["maintenance", NODE, "--end"], "not in maintenance then"),
        (["maintenance", NODE, "--end", "--since", "2026-02-01"], "--end goes with --until"),
    ],
)
def test_a_mistake_gets_a_remedy_and_changes_nothing(hazecast, arguments, reason):
    hazecast("node", "place", NODE, "east", "--since", "2026-01-01")
    before = actions(hazecast), listed(hazecast, "node", "list")
    assert reason in hazecast("node", *arguments, code=1).err
    assert (actions(hazecast), listed(hazecast, "node", "list")) == before


def test_a_check_without_a_gateway_fails_at_once(hazecast):
    said = hazecast("node", "check", NODE, code=1).out
    assert said.splitlines() == [
        "FAIL gateway  No gateway has reported. Start `hazecast gateway` and `hazecast ingest`.",
        f"FAILED: {NODE}, at the gateway hop.",
    ]
