from datetime import UTC, datetime

from hazecast.aqi import STANDARDS
from hazecast.forecast.hourly_aqi import StationQuantiles
from hazecast.forecast.types import Quantiles
from hazecast.times import DAY, HOUR, Period, hours_between

ORIGIN = datetime(2026, 6, 10, 4, tzinfo=UTC)


def forecast(by_pollutant, *, standard="cn-2012", missing=(), observed=None):
    return StationQuantiles(
        origin=ORIGIN,
        by_pollutant=by_pollutant,
        missing=missing,
        observed=observed or {},
        standard_at=lambda start: STANDARDS[standard],
    )


def test_each_hour_has_the_index_of_its_own_quantiles():
    leads = [Quantiles(0, 0, 0), Quantiles(35, 75, 115)]
    [hour] = forecast({"pm25": leads}).hours(Period.hour(ORIGIN + HOUR))
    assert hour.period == Period.hour(ORIGIN + HOUR)
    assert (hour.aqi_low, hour.index.aqi, hour.aqi_high) == (50, 100, 150)
    assert hour.quantiles == {"pm25": leads[1]}


def test_a_monitored_pollutant_without_a_forecast_is_missing():
    gases = {"no2": [Quantiles(10, 20, 30)]}
    first_hour = Period.hour(ORIGIN)
    assert forecast(gases, standard="cn-2026").median_indices(first_hour)[0].status == "limited"
    without_particles = forecast(gases, standard="cn-2026", missing=["pm25"])
    assert without_particles.median_indices(first_hour)[0].status == "withheld"


def test_a_rolling_mean_reads_observed_hours_only_before_the_origin():
    observed = {start: {"co": 8.0} for start in hours_between(ORIGIN - DAY, ORIGIN + DAY)}
    station = forecast({"co": [Quantiles(0, 0, 0)] * 8}, standard="us-2024", observed=observed)
    indices = station.median_indices(Period(ORIGIN, ORIGIN + 8 * HOUR))
    assert [index.inputs["co"]["8h"] for index in indices] == [7, 6, 5, 4, 3, 2, 1, 0]
