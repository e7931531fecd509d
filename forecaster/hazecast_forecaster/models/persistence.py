"""The last value goes on. Its band is how far the city's values moved in the last 30 days."""

import numpy as np

from hazecast.forecast.types import HORIZON_HOURS, QUANTILE_LEVELS
from hazecast_forecaster.data.baseline import persistence_values
from hazecast_forecaster.data.panel import CONTEXT_HOURS, Array, Panel
from hazecast_forecaster.models.base import Parameters, Prediction, Predictor, TrainingOptions

# The band is measured at these leads and interpolated between them.
_MEASURED_LEADS = (1, 2, 3, 6, 12, 18, 24, 36, 48, 72, 96)
_MIN_PAIRS = 48
# Until there are that many pairs, an assumption: the root of a value moves by 10% in an hour, and by
# the cube root of the lead times that later on.
_ASSUMED_SHARE = 0.1


class Persistence:
    fallbacks = ("climatology",)
    takes_future_weather = False

    def fit(self, history: Panel, training: TrainingOptions) -> Parameters:
        return {}

    def load(self, parameters: Parameters) -> Predictor:
        return _predict


def _predict(recent: Panel) -> Prediction:
    # Errors grow with the level, and far less so between square roots.
    values = np.maximum(recent.pollutants, 0)
    last = persistence_values(recent)[..., None]
    leads = np.arange(1, HORIZON_HOURS + 1)
    measured = np.stack(
        [_moves(np.sqrt(values[..., index]), leads) for index in range(values.shape[-1])], axis=1
    )
    assumed = np.sqrt(last) * _ASSUMED_SHARE * np.cbrt(leads)
    down, up = (np.where(np.isnan(moves), assumed, moves) for moves in measured)
    low = np.minimum(np.maximum(np.sqrt(last) - down, 0) ** 2, last)
    high = np.maximum((np.sqrt(last) + up) ** 2, last)
    quantiles = np.stack(np.broadcast_arrays(low, last, high), axis=-1)
    return Prediction(quantiles, {f"no value in the last {CONTEXT_HOURS // 24} days": np.isnan(last[..., 0])})


def _moves(roots: Array, leads: Array) -> Array:
    """[down or up, lead]: the moves that one in ten exceeds. NaN past the leads that have enough pairs."""
    moves = np.full((2, len(_MEASURED_LEADS)), np.nan)
    for column, lead in enumerate(_MEASURED_LEADS):
        changes = roots[:, lead:] - roots[:, :-lead]
        changes = changes[~np.isnan(changes)]
        if changes.size >= _MIN_PAIRS:
            moves[:, column] = np.maximum(np.quantile(changes, QUANTILE_LEVELS[::2]) * (-1, 1), 0)
    return np.stack([np.interp(leads, _MEASURED_LEADS, side) for side in moves])
