"""Shortcuts for computing an index in a test."""

from datetime import date
from decimal import Decimal

from hazecast.aqi import STANDARDS
from hazecast.aqi.station_aqi import period_index
from hazecast.times import Period
from tests.support.data import BEIJING

A_DAY = Period.day(date(2026, 6, 1), BEIJING)


def index_of(standard_name, values, *, daily=False, monitored=None):
    """The index of concentrations that each have their pollutant's usual averaging time."""
    standard = STANDARDS[standard_name]
    inputs = {pollutant: {} for pollutant in standard.pollutants}
    for pollutant, value in values.items():
        inputs[pollutant] = {standard.main_period(pollutant, daily=daily): Decimal(str(value))}
    return standard.index(inputs, monitored or values, daily=daily)


def index_of_series(standard_name, series, period=A_DAY):
    """The index of a period, at a station that monitors only the pollutants in its series."""
    monitored = set().union(*series.values())
    return period_index(STANDARDS[standard_name], series, period, monitored)
