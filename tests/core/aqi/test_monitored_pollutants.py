import pytest

from hazecast.aqi.monitored_pollutants import monitored_pollutants
from hazecast.times import DAY, HOUR
from tests.support.aqi import A_DAY


@pytest.mark.parametrize(
    ("sensed_hours", "monitored"),
    [
        ([], []),
        ([A_DAY.start - 30 * DAY - HOUR], []),
        ([A_DAY.start - 30 * DAY], ["o3"]),
        ([A_DAY.end - HOUR], ["o3"]),
        ([A_DAY.end], []),
        ([A_DAY.start - 40 * DAY, A_DAY.end], []),
    ],
)
def test_a_pollutant_is_monitored_if_sensed_in_the_period_or_the_30_days_before(sensed_hours, monitored):
    assert monitored_pollutants({"o3": sensed_hours}, A_DAY) == monitored
