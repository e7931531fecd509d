"""The probes, and their agreement with the forecast's own `stale`."""

from hazecast.settings.loader import load_settings
from hazecast.times import DAY, HOUR
from hazecast_forecaster.inference.issue_forecasts import Issuer
from tests.support.api import Clock, client_for
from tests.support.data import CLEAN_AIR, at, steady, store_hours

NOON = at("2026-06-10T12:00")


def test_an_empty_installation_is_ready_and_has_nothing_current(database):
    assert client_for(database, Clock(NOON)).get("/readyz").json() == {
        "status": "ok",
        "observed_until": None,
        "data_stale": True,
        "forecast_issued_at": None,
        "forecast_stale": True,
        "sending_held": False,
    }


def test_a_new_forecast_from_a_dead_network_is_stale_in_the_probe_too(any_database, database):
    store_hours(database, {"roof": steady(NOON - DAY, 24, CLEAN_AIR)})
    clock = Clock(NOON + HOUR / 6)
    client = client_for(database, clock)
    answers = []
    for _ in range(4):
        Issuer(database, load_settings(), clock).issue_due()
        in_probe = client.get("/readyz").json()["forecast_stale"]
        answers.append((in_probe, client.get("/v1/forecast?hours=0").json()["stale"]))
        clock.now += HOUR
    assert answers == [(False, False), (False, False), (True, True), (True, True)]
