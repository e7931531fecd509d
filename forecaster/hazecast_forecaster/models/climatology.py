"""What is usual at a station for the time of year and the time of day."""

from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np

from hazecast.forecast.types import HORIZON_HOURS, QUANTILE_LEVELS
from hazecast.measurements.quantities import POLLUTANTS
from hazecast.times import HOUR
from hazecast_forecaster.data.panel import Array, Panel
from hazecast_forecaster.errors import NotEnoughHistoryError
from hazecast_forecaster.models.base import Parameters, Prediction, Predictor, TrainingOptions

MIN_HOURS = 7 * 24
# A month and hour pools its neighbours on both sides. With fewer values than this it pools all months.
MIN_POOL = 60


@dataclass(frozen=True)
class Climatology:
    by_month: bool = True
    fallbacks = ("persistence",)
    takes_future_weather = False

    def fit(self, history: Panel, training: TrainingOptions) -> Parameters:
        values = np.maximum(history.pollutants, 0)
        known = np.sum(~np.isnan(values), axis=1) >= MIN_HOURS
        if not known.any():
            raise NotEnoughHistoryError(
                f"climatology needs {MIN_HOURS // 24} days of hourly values at one station."
            )
        times = history.local_times(history.start, history.end)
        months, hours = np.array([(time.month - 1, time.hour) for time in times]).T
        table = np.full((*known.shape, 12, 24, len(QUANTILE_LEVELS)), np.nan, np.float32)
        table[:] = _quantiles(values, MIN_HOURS)[:, :, None, None]
        for hour, month in product(range(24), (None, *range(12 * self.by_month))):
            pool = _near(hours, hour, 24) & (month is None or _near(months, month, 12))
            found = _quantiles(values[:, pool], MIN_POOL // 3 if month is None else MIN_POOL)[:, :, None]
            cells = table[:, :, slice(None) if month is None else slice(month, month + 1), hour]
            np.copyto(cells, found, where=~np.isnan(found) & known[:, :, None, None])
        return {"station_ids": np.array(history.station_ids), "table": table}

    def load(self, parameters: Parameters) -> Predictor:
        return partial(
            _predict, dict(zip(parameters["station_ids"].tolist(), parameters["table"], strict=True))
        )


def _predict(tables: dict[str, Array], recent: Panel) -> Prediction:
    times = recent.local_times(recent.end, recent.end + HORIZON_HOURS * HOUR)
    months, hours = [time.month - 1 for time in times], [time.hour for time in times]
    quantiles = np.full(
        (len(recent.station_ids), len(POLLUTANTS), HORIZON_HOURS, len(QUANTILE_LEVELS)), np.nan
    )
    for row, station_id in zip(quantiles, recent.station_ids, strict=True):
        if station_id in tables:
            row[:] = tables[station_id][:, months, hours]
    reason = f"under {MIN_HOURS // 24} days of history when it was trained"
    return Prediction(quantiles, {reason: np.isnan(quantiles[:, :, 0, 0])})


def _near(positions: Array, centre: int, cycle: int) -> Array:
    return np.asarray((positions - centre + 1) % cycle <= 2)


def _quantiles(values: Array, at_least: int) -> Array:
    """[station, pollutant, quantile] over the hour axis. Sorting is far faster than nanquantile."""
    counts = np.sum(~np.isnan(values), axis=1)[..., None]
    if values.shape[1] == 0:
        return np.full((*counts.shape[:2], len(QUANTILE_LEVELS)), np.nan)
    ranks = np.rint(np.maximum(counts - 1, 0) * QUANTILE_LEVELS).astype(int)
    found = np.take_along_axis(np.sort(values.transpose(0, 2, 1)), ranks, axis=2)
    return np.where(counts >= at_least, found, np.nan)
