from types import SimpleNamespace

from hazecast.settings.definitions import Settings
from hazecast.times import DAY, HOUR
from hazecast_forecaster import service
from hazecast_store.tables import forecasts
from tests.support.api import Clock
from tests.support.data import CLEAN_AIR, steady, store_hours
from tests.support.forecasting.stored_models import NOON


def run_at(moments, settings):
    """Run the forecaster for one poll at each of the moments."""
    remaining = list(moments)
    clock = Clock(remaining[0])

    def wait(_timeout_s):
        remaining.pop(0)
        if remaining:
            clock.now = remaining[0]

    service.run_forecaster(settings, SimpleNamespace(is_set=lambda: not remaining, wait=wait), clock)


def test_the_service_issues_each_hour(database, home):
    store_hours(database, {"roof": steady(NOON - DAY, 25, CLEAN_AIR)})
    moments = [NOON + HOUR / 6, NOON + HOUR / 5, NOON + HOUR + HOUR / 6]
    run_at(moments, Settings(home=home, models=["persistence"]))
    with database.read() as connection:
        runs = [forecasts.find_run(connection, moment).run for moment in moments]
    assert [(run.origin, run.revision) for run in runs] == [(NOON, 1), (NOON, 1), (NOON + HOUR, 1)]


def test_warnings_are_judged_each_quarter_of_an_hour_while_nothing_changes(database, home, monkeypatch):
    judged_at = []
    monkeypatch.setattr(service, "propose", lambda _database, _settings, now: judged_at.append(now))
    moments = [NOON + HOUR / 12, NOON + HOUR / 6, NOON + HOUR / 4]
    run_at(moments, Settings(home=home, models=["persistence"]))
    assert judged_at == [NOON + HOUR / 12, NOON + HOUR / 4]
