"""Everything that is known at an origin, as one row for each sample. Hazenet and the trees read it."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from hazecast_forecaster.features.encode import Features
from hazecast_forecaster.features.inputs import POLLUTANT_COLUMNS, WEATHER_COLUMNS, WEATHER_INPUTS
from hazecast_forecaster.features.lags import lag_features
from hazecast_forecaster.features.query import Query
from hazecast_forecaster.features.surroundings import surroundings
from hazecast_forecaster.features.table import FeatureTable

# A pollutant has all the features of lags.py. A weather input has only these.
_WEATHER_LAGS = (
    "value",
    "observed",
    "change_1h",
    "change_6h",
    "change_24h",
    "mean_6h",
    "mean_24h",
    "city_difference",
)
# The past that is gathered for a sample is many times larger than its summary, so samples go in chunks.
_CHUNK_SAMPLES = 1_000


class Summary(NamedTuple):
    """The features of some samples at their origins."""

    # [sample, pollutant, feature]: the past of each pollutant at the station, and at its neighbours.
    pollutants: FeatureTable
    # [sample, feature]: the weather so far, where the neighbours lie, and the calendar.
    shared: FeatureTable

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """Put the samples of several summaries one after another."""
        return cls(
            pollutants=FeatureTable.concatenate([part.pollutants for part in parts]),
            shared=FeatureTable.concatenate([part.shared for part in parts]),
        )


def summarise(features: Features, query: Query) -> Summary:
    """Summarise what is known at the origin of each sample."""
    chunks = [
        query.take(slice(first, first + _CHUNK_SAMPLES)) for first in range(0, len(query), _CHUNK_SAMPLES)
    ]
    return Summary.concatenate([_summarise_chunk(features, chunk) for chunk in chunks])


def _summarise_chunk(features: Features, query: Query) -> Summary:
    lags = lag_features(features, query)
    pollutant_lags = lags.rows(np.s_[:, POLLUTANT_COLUMNS])
    weather_lags = lags.rows(np.s_[:, WEATHER_COLUMNS]).select(_WEATHER_LAGS).flattened(WEATHER_INPUTS)
    neighbours = surroundings(features, query)
    return Summary(
        pollutants=FeatureTable.join(pollutant_lags, neighbours.pollutants),
        shared=FeatureTable.join(weather_lags, neighbours.layout, features.calendar.rows(query.last_hours)),
    )
