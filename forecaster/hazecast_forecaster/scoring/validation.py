"""Forecasting from origins in the held-out weeks, as the service would have."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hazecast.forecast.types import HORIZON_HOURS
from hazecast.times import HOUR
from hazecast_forecaster.data.arrays import any_valid, mean_of_valid
from hazecast_forecaster.data.baseline import persistence_values
from hazecast_forecaster.data.panel import CONTEXT_HOURS, Array, Panel
from hazecast_forecaster.models.base import Prediction, Predictor

COMPARED_ORIGINS = 96
MIN_COMPARED_ORIGINS = 12


class Rehearsal(NamedTuple):
    recent: Panel
    # [station, pollutant, lead], NaN outside the held-out hours.
    observed: Array


def rehearsals(history: Panel, held_out: Array, limit: int) -> Iterator[Rehearsal]:
    """Spread evenly over the held-out hours that follow an hour with data."""
    has_data = any_valid(history.pollutants, (0, 2))
    candidates = np.flatnonzero(held_out[1:] & has_data[1:] & has_data[:-1]) + 1
    step = max(-(-len(candidates) // limit), 1)
    while np.gcd(step, 24) > 1:  # so that they visit every hour of the day
        step += 1
    within = np.pad(held_out, (0, HORIZON_HOURS))
    for hour in candidates[::step].tolist():
        origin = history.start + hour * HOUR
        observed = history.window(origin + HORIZON_HOURS * HOUR, HORIZON_HOURS).pollutants.transpose(0, 2, 1)
        yield Rehearsal(
            history.window(origin, CONTEXT_HOURS),
            np.where(within[hour : hour + HORIZON_HOURS], observed, np.nan),
        )


def answers(prediction: Prediction) -> Array:
    """The quantiles, NaN where the model declined."""
    declined = np.zeros(prediction.quantiles.shape[:2], bool)
    for mask in prediction.declined.values():
        declined |= mask
    return np.where(declined[..., None, None], np.nan, prediction.quantiles).astype(np.float32)


def skill(predictor: Predictor, history: Panel, held_out: Array) -> float | None:
    """One minus the error over persistence's, averaged over pollutants and leads, without future weather.

    Where the model declines it counts as persistence. None if there are too few origins to tell.
    """
    errors = []
    for recent, observed in rehearsals(history, held_out, COMPARED_ORIGINS):
        last = persistence_values(recent)[..., None]
        medians = answers(predictor(recent))[..., 1]
        medians = np.where(np.isnan(medians + last), last, medians)
        errors.append([np.nansum(np.abs(each - observed), axis=0) for each in (medians, last)])
    if len(errors) < MIN_COMPARED_ORIGINS:
        return None
    own, persistence = np.sum(errors, axis=0)
    ratio = mean_of_valid(own / np.where(persistence > 0, persistence, np.nan), (0, 1))
    return None if np.isnan(ratio) else float(1 - ratio)
