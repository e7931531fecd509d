"""One forecast from one origin: the chosen model where it answers, and named fallbacks elsewhere."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from hazecast.forecast.types import HORIZON_HOURS, QUANTILE_LEVELS
from hazecast_forecaster.data.panel import Array, Panel
from hazecast_forecaster.models.base import Predictor
from hazecast_forecaster.models.registry import MODELS
from hazecast_forecaster.postprocess.daily_distribution import DayErrors


@dataclass(frozen=True)
class HourlyForecast:
    # [station, pollutant, lead, quantile]
    quantiles: Array
    # [station, pollutant]: the model that answered, or None where no model knows of that pollutant.
    made_by: Array
    # [station, pollutant]: why the chosen model did not answer, or None.
    reasons: Array
    # [lead]: where the chosen model used the weather forecast.
    used_weather: Array
    # Of the chosen model, if it has them.
    day_errors: DayErrors | None


def forecast(name: str, predictors: Mapping[str, Predictor], recent: Panel) -> HourlyForecast:
    """`predictors` holds the models that are trained. The origin is the end of `recent`."""
    shape = recent.pollutants[:, 0].shape
    quantiles = np.full((*shape, HORIZON_HOURS, len(QUANTILE_LEVELS)), np.nan, np.float32)
    made_by, reasons = np.full(shape, None), np.full(shape, None if name in predictors else "not trained")
    waiting = np.ones(shape, bool)
    used_weather, day_errors = np.zeros(HORIZON_HOURS, bool), None
    for candidate in (name, *MODELS[name].fallbacks):
        if candidate not in predictors or not waiting.any():
            continue
        prediction = predictors[candidate](recent)
        if candidate == name:
            used_weather[:], day_errors = prediction.used_weather, prediction.day_errors
        answers = waiting.copy()
        broken = ~np.isfinite(prediction.quantiles).all(axis=(2, 3))
        for reason, mask in (*prediction.declined.items(), ("its output was not a number", broken)):
            if candidate == name:
                reasons[answers & mask] = reason
            answers &= ~mask
        quantiles[answers], made_by[answers] = prediction.quantiles[answers], candidate
        waiting &= ~answers
    return HourlyForecast(quantiles, made_by, reasons, used_weather, day_errors)
