"""A history made ready for a network or the trees to learn from."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hazecast.measurements.quantities import POLLUTANTS, Pollutant
from hazecast_forecaster.data.arrays import any_valid
from hazecast_forecaster.data.panel import CONTEXT_HOURS, Panel
from hazecast_forecaster.data.splits import held_out_hours
from hazecast_forecaster.errors import NotEnoughHistoryError
from hazecast_forecaster.features.encode import Features, encode
from hazecast_forecaster.features.sampler import Sampler
from hazecast_forecaster.features.scaling import MIN_TRAINING_HOURS, Scaling

# Training and validation each need this many origins.
MIN_ORIGINS = 48


@dataclass(frozen=True)
class TrainingSet:
    """The features of a history, with samplers for its training weeks and its held-out weeks."""

    scaling: Scaling
    features: Features
    training: Sampler
    validation: Sampler
    # The pollutants of which the history has enough hours to learn from.
    learned_pollutants: tuple[Pollutant, ...]

    @classmethod
    def from_history(cls, history: Panel, model_name: str) -> Self:
        """Prepare a history, or raise NotEnoughHistoryError with the name of the model that needs more."""
        too_short = f"{model_name} needs {MIN_TRAINING_HOURS // 24} days of hourly values without long gaps."
        learned_pollutants = _pollutants_with_enough_hours(history)
        if not learned_pollutants:
            raise NotEnoughHistoryError(too_short)

        # Missing hours are put in front, so that even the first origin has a whole context to index.
        padded = history.window(history.end, history.hours + CONTEXT_HOURS)
        held_out = np.pad(held_out_hours(history), (CONTEXT_HOURS, 0))
        scaling = Scaling.fit(history)
        features = encode(padded, scaling)
        training = Sampler(padded, features, within=~held_out)
        validation = Sampler(padded, features, within=held_out)
        if min(len(training), len(validation)) < MIN_ORIGINS:
            raise NotEnoughHistoryError(too_short)
        return cls(
            scaling=scaling,
            features=features,
            training=training,
            validation=validation,
            learned_pollutants=learned_pollutants,
        )


def _pollutants_with_enough_hours(history: Panel) -> tuple[Pollutant, ...]:
    hours_by_pollutant = zip(POLLUTANTS, any_valid(history.pollutants, 0).sum(axis=0), strict=True)
    return tuple(pollutant for pollutant, hours in hours_by_pollutant if hours >= MIN_TRAINING_HOURS)
