"""An instrument that drifts away from its neighbours is noticed."""

from hazecast.settings.loader import load_settings
from hazecast.times import DAY
from hazecast_ingest.alerts.monitor import HealthMonitor
from tests.support.data import listed, store_hours
from tests.support.series import MIDNIGHT, four_stations, scaled


def test_slow_drift_raises_an_alert_for_that_station_alone(database, hazecast):
    hours = 91 * 24
    store_hours(database, four_stations(lambda hour: scaled(0.5 ** (hour / hours), "pm25")(hour), hours))
    HealthMonitor(database, load_settings(), MIDNIGHT).check_drift(MIDNIGHT + 91 * DAY)
    [alert] = listed(hazecast, "alerts")
    assert (alert["rule"], alert["subject"]) == ("drift-pm25", "a")
