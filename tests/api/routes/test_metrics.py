from prometheus_client.parser import text_string_to_metric_families

from hazecast.settings.loader import load_settings
from hazecast.times import DAY, MINUTE
from hazecast_forecaster.inference.issue_forecasts import Issuer
from hazecast_store.services.heartbeats import record_heartbeat
from tests.support.api import Clock, client_for
from tests.support.data import CLEAN_AIR, at, steady, store_hours

NOON = at("2026-06-10T12:00")


def ages_s(client):
    ages = {}
    for family in text_string_to_metric_families(client.get("/metrics").text):
        if family.name.endswith("_age_seconds"):
            ages |= {(family.name, *sample.labels.values()): sample.value for sample in family.samples}
    return ages


def test_what_never_happened_has_no_age(database):
    assert ages_s(client_for(database, Clock(NOON))) == {}


def test_ages_count_from_the_newest_hour_the_origin_and_the_heartbeat(database):
    clock = Clock(NOON + 70 * MINUTE)
    store_hours(database, {"roof": steady(NOON - DAY, 24, CLEAN_AIR)})
    Issuer(database, load_settings(), clock).issue_due()
    record_heartbeat(database, "ingest", clock.now)
    assert ages_s(client_for(database, clock)) == {
        ("hazecast_data_age_seconds",): 4200,
        ("hazecast_forecast_age_seconds",): 600,
        ("hazecast_heartbeat_age_seconds", "ingest"): 0,
    }
