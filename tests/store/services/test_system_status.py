"""When a stale forecast is the forecaster's fault, and which services count as running."""

import pytest

from hazecast.settings.loader import load_settings
from hazecast.times import DAY, HOUR, MINUTE
from hazecast_forecaster.inference.issue_forecasts import Issuer
from hazecast_store.services import areas, system_status
from hazecast_store.services.heartbeats import record_heartbeat
from tests.support.api import Clock
from tests.support.data import CLEAN_AIR, at, steady, store_hours

NOON = at("2026-06-10T12:00")


def issue_at(database, now):
    Issuer(database, load_settings(), Clock(now)).issue_due()


def is_behind(database, now):
    with database.read() as connection:
        return system_status.is_forecaster_behind(connection, areas.city(connection), load_settings(), now)


def test_the_first_forecast_is_given_time(database):
    store_hours(database, {"roof": steady(NOON, 5, CLEAN_AIR)})
    assert not is_behind(database, NOON + 3 * HOUR)
    assert is_behind(database, NOON + 3 * HOUR + MINUTE)


def test_old_history_does_not_shorten_the_time_for_the_first_forecast(database):
    store_hours(database, {"roof": steady(at("2013-03-01"), 5, CLEAN_AIR) | steady(NOON, 5, CLEAN_AIR)})
    assert not is_behind(database, NOON + 3 * HOUR)
    assert is_behind(database, NOON + 3 * HOUR + MINUTE)


def test_the_time_for_the_first_forecast_counts_from_the_import_of_current_history(database):
    imported_at = at("2026-01-01")
    store_hours(database, {"roof": steady(imported_at - 9 * DAY, 9 * 24 + 3, CLEAN_AIR)})
    assert not is_behind(database, imported_at + 10 * MINUTE)
    assert is_behind(database, imported_at + 2 * HOUR + MINUTE)


def test_a_forecaster_that_stops_issuing_is_behind_only_while_data_comes(database):
    store_hours(database, {"roof": steady(NOON - DAY, 28, CLEAN_AIR)})
    issue_at(database, NOON + 5 * MINUTE)
    record_heartbeat(database, "forecaster", NOON + 3 * HOUR)
    assert not is_behind(database, NOON + 2 * HOUR)
    assert is_behind(database, NOON + 3 * HOUR)
    assert not is_behind(database, NOON + 7 * HOUR)


@pytest.mark.parametrize(("last_heartbeat_before", "expected"), [(MINUTE, False), (30 * MINUTE, True)])
def test_after_an_outage_only_a_running_forecaster_is_given_time(database, last_heartbeat_before, expected):
    store_hours(database, {"roof": steady(NOON - DAY, 12, CLEAN_AIR)})
    issue_at(database, NOON + 5 * MINUTE)
    store_hours(database, {"roof": steady(NOON, 1, CLEAN_AIR)})
    now = NOON + HOUR
    record_heartbeat(database, "forecaster", now - last_heartbeat_before)
    assert is_behind(database, now) is expected


def test_the_url_of_an_api_is_given_only_while_it_runs(database):
    record_heartbeat(database, "api", NOON, "http://127.0.0.1:8000")
    with database.read() as connection:
        assert system_status.running_api_url(connection, NOON + MINUTE) == "http://127.0.0.1:8000"
        assert system_status.running_api_url(connection, NOON + 2 * MINUTE) is None
