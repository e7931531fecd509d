"""A history made ready to learn from."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hazecast_forecaster.data.arrays import any_valid
from hazecast_forecaster.data.panel import CONTEXT_HOURS, Array, Panel
from hazecast_forecaster.errors import NotEnoughHistoryError
from hazecast_forecaster.features.encode import MIN_TRAINING_HOURS, Features, Scaling, encode
from hazecast_forecaster.features.sampler import Samples, held_out_hours

MIN_ORIGINS = 48


@dataclass(frozen=True)
class Dataset:
    scaling: Scaling
    features: Features
    train: Samples
    validate: Samples
    # [pollutant]: whether there was enough of it.
    learned: Array

    @classmethod
    def of(cls, history: Panel, model_name: str) -> Self:
        learned = np.sum(any_valid(history.pollutants, 0), axis=0) >= MIN_TRAINING_HOURS
        if learned.any():
            scaling = Scaling.fit(history)
            padded = history.window(
                history.end, history.hours + CONTEXT_HOURS
            )  # every origin has a full past
            features, held_out = encode(padded, scaling), np.pad(held_out_hours(history), (CONTEXT_HOURS, 0))
            train, validate = Samples(padded, features, ~held_out), Samples(padded, features, held_out)
            if min(len(train), len(validate)) >= MIN_ORIGINS:
                return cls(scaling, features, train, validate, learned)
        raise NotEnoughHistoryError(
            f"{model_name} needs {MIN_TRAINING_HOURS // 24} days of hourly values without long gaps."
        )
