from datetime import UTC, datetime, timedelta

import pytest

from hazecast.health.freshness import is_data_stale, is_forecast_stale, is_model_overdue, is_service_alive
from hazecast.times import HOUR

NOW = datetime(2026, 6, 10, 12, tzinfo=UTC)
SECOND = timedelta(seconds=1)


@pytest.mark.parametrize("is_stale", [is_data_stale, is_forecast_stale])
def test_an_hour_goes_stale_just_after_the_limit(is_stale):
    assert not is_stale(NOW - 2 * HOUR, NOW, stale_after=2 * HOUR)
    assert is_stale(NOW - 2 * HOUR - SECOND, NOW, stale_after=2 * HOUR)


@pytest.mark.parametrize("is_stale", [is_data_stale, is_forecast_stale])
def test_no_hour_at_all_is_stale(is_stale):
    assert is_stale(None, NOW, stale_after=2 * HOUR)


@pytest.mark.parametrize(("every_hours", "overdue_after_hours"), [(1, 13), (12, 24), (24, 48), (168, 336)])
def test_a_retraining_may_be_late_by_its_interval_and_by_twelve_hours(every_hours, overdue_after_hours):
    trained_at = NOW - overdue_after_hours * HOUR
    assert not is_model_overdue(trained_at, NOW, every_hours * HOUR)
    assert is_model_overdue(trained_at - SECOND, NOW, every_hours * HOUR)


@pytest.mark.parametrize(("service", "limit_s"), [("ingest", 90), ("api", 90), ("forecaster", 300)])
def test_a_service_is_alive_until_it_has_missed_some_heartbeats(service, limit_s):
    assert is_service_alive(service, NOW - (limit_s - 1) * SECOND, NOW)
    assert not is_service_alive(service, NOW - limit_s * SECOND, NOW)
    assert not is_service_alive(service, None, NOW)
