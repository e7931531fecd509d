"""The AQI of forecast hours. It follows from the forecast concentrations, under any standard."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter

from hazecast.aqi.standard import Index, Standard
from hazecast.aqi.station_aqi import LOOK_BACK, Series, hour_indices
from hazecast.forecast.types import Quantiles
from hazecast.measurements.quantities import Pollutant, Values
from hazecast.times import HOUR, Period, hours_between


@dataclass(frozen=True)
class HourForecast:
    """One forecast hour at one station."""

    period: Period
    # The index of the medians.
    index: Index
    # The AQI with every pollutant at its q10, and at its q90. These are not quantiles of the AQI.
    aqi_low: int | None
    aqi_high: int | None
    quantiles: dict[Pollutant, Quantiles]


@dataclass(frozen=True)
class StationQuantiles:
    """What one run forecast for one station, with all else that the AQI of those hours depends on."""

    origin: datetime
    # The quantiles of each pollutant, in the order of their leads.
    by_pollutant: Mapping[Pollutant, Sequence[Quantiles]]
    # The pollutants that are monitored but have no forecast.
    missing: Collection[Pollutant]
    # Rolling means reach back into these hours. Any from the origin on are ignored.
    observed: Series
    # This gives the standard for the hour that starts at a given time.
    standard_at: Callable[[datetime], Standard]

    def median_indices(self, span: Period) -> list[Index]:
        """Return the index of the medians for each hour of a span that begins at the origin or later."""
        return self._indices(span, attrgetter("q50"))

    def hours(self, span: Period) -> list[HourForecast]:
        """Return the index, its range and the quantiles for each hour of such a span."""
        lows = self._indices(span, attrgetter("q10"))
        medians = self.median_indices(span)
        highs = self._indices(span, attrgetter("q90"))
        return [
            HourForecast(Period.hour(start), median, low.aqi, high.aqi, self._quantiles_at(start))
            for start, low, median, high in zip(hours_between(*span), lows, medians, highs, strict=True)
        ]

    def _quantiles_at(self, start: datetime) -> dict[Pollutant, Quantiles]:
        hours_ahead = (start - self.origin) // HOUR
        return {name: leads[hours_ahead] for name, leads in self.by_pollutant.items()}

    def _indices(self, span: Period, pick: Callable[[Quantiles], float]) -> list[Index]:
        """Index each hour of a span, with every pollutant at the quantile that `pick` takes."""
        series: dict[datetime, Values] = {}
        for start in hours_between(span.start - LOOK_BACK, span.end):
            if start >= self.origin:
                series[start] = {name: pick(band) for name, band in self._quantiles_at(start).items()}
            elif start in self.observed:
                series[start] = self.observed[start]
        monitored = {*self.by_pollutant, *self.missing}
        return list(hour_indices(self.standard_at, series, span, monitored))
