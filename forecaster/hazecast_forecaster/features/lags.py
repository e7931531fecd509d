"""The last four weeks of each input at a station, as a few lags, changes and means."""

import numpy as np

from hazecast_forecaster.data.arrays import FloatArray
from hazecast_forecaster.features.encode import Features
from hazecast_forecaster.features.query import Query
from hazecast_forecaster.features.table import FeatureTable

WINDOW_HOURS = 28 * 24
_WEEK_HOURS = 7 * 24

# The ages of the hours that are read, where the last hour before the origin has age 0. The last day is read
# whole. Earlier hours are read in steps that still visit each time of day. Up to 24, an age is its position.
_AGES_HOURS = np.concatenate(
    [np.arange(0, 25), np.arange(25, _WEEK_HOURS, 5), np.arange(_WEEK_HOURS, WINDOW_HOURS, 17)]
)


def lag_features(features: Features, query: Query) -> FeatureTable:
    """Summarise the past of each input, as [sample, input, feature]. A hidden input has only zeros."""
    # [sample, age, input, feature]
    past = features.hourly.rows((query.stations[:, None], query.last_hours[:, None] - _AGES_HOURS))
    value = past.column("value")
    change = past.column("change_1h")
    city_difference = past.column("city_difference")
    city_change = past.column("city_change_1h")
    now = value[:, 0]
    table = FeatureTable.from_columns(
        {
            "value": now,
            "observed": past.column("observed")[:, 0],
            "change_1h": change[:, 0],
            "change_1h_lag_1h": change[:, 1],
            "change_1h_lag_2h": change[:, 2],
            "change_3h": now - value[:, 3],
            "change_6h": now - value[:, 6],
            "change_12h": now - value[:, 12],
            "change_24h": now - value[:, 24],
            "mean_6h": _mean_over_ages(value, 0, 6),
            "mean_24h": _mean_over_ages(value, 0, 24),
            "mean_days_2_to_3": _mean_over_ages(value, 25, 72),
            "mean_days_2_to_7": _mean_over_ages(value, 25, _WEEK_HOURS),
            "mean_weeks_2_to_4": _mean_over_ages(value, _WEEK_HOURS, WINDOW_HOURS),
            "city_difference": city_difference[:, 0],
            "city_difference_mean_24h": _mean_over_ages(city_difference, 0, 24),
            "city_difference_mean_days_2_to_28": _mean_over_ages(city_difference, 25, WINDOW_HOURS),
            "city_change_1h": city_change[:, 0],
            "city_change_1h_lag_1h": city_change[:, 1],
            "city_change_1h_lag_2h": city_change[:, 2],
        }
    )
    return FeatureTable(table.names, np.where(query.visible[..., None], table.values, 0))


def _mean_over_ages(past: FloatArray, youngest_hours: int, below_hours: int) -> FloatArray:
    """Average a [sample, age, input] array over the ages in [youngest_hours, below_hours)."""
    first, stop = _AGES_HOURS.searchsorted([youngest_hours, below_hours])
    return np.asarray(past[:, first:stop].mean(axis=1))
