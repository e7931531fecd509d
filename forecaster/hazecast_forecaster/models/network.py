"""The model contract for any architecture: when it can train, when it declines, and what it saves."""

from dataclasses import dataclass

import numpy as np

from hazecast.quantities import POLLUTANTS
from hazecast_forecaster.contract import (
    Fitted,
    NotEnoughHistoryError,
    Parameters,
    Prediction,
    Predictor,
    Training,
)
from hazecast_forecaster.features import FILL_HOURS, Scaling, encode
from hazecast_forecaster.models.architecture import Architecture
from hazecast_forecaster.panel import Panel
from hazecast_forecaster.samples import Samples

MIN_TRAINING_HOURS = 28 * 24
MIN_VALIDATION_ORIGINS = 48
MIN_RECENT_HOURS = 48


@dataclass(frozen=True)
class Network:
    architecture: Architecture
    fallbacks: tuple[str, ...]

    def fit(self, history: Panel, training: Training) -> Fitted:
        architecture = self.architecture
        learned = np.sum(~np.isnan(history.pollutants).all(axis=0), axis=0) >= MIN_TRAINING_HOURS
        too_little = NotEnoughHistoryError(
            f"{architecture.name} needs {MIN_TRAINING_HOURS // 24} days of hourly values without long gaps."
        )
        if not learned.any():
            raise too_little
        scaling = Scaling.fit(history)
        if architecture.needs_weather and np.isnan(scaling.centre[len(POLLUTANTS) :]).all():
            raise NotEnoughHistoryError(
                f"{architecture.name} needs weather, and no station has measured any."
            )
        features = encode(history, scaling)
        train, validate = (
            Samples(history, features, architecture.window_hours, held_out=side) for side in (False, True)
        )
        if min(len(train), len(validate)) < MIN_VALIDATION_ORIGINS:
            raise too_little

        from hazecast_forecaster.learning import learn

        parameters, skill = learn(architecture, scaling, features, train, validate, training)
        return Fitted(parameters | scaling._asdict() | {"learned": learned}, skill)

    def load(self, parameters: Parameters) -> Predictor:
        from hazecast_forecaster.graph import OUTPUT_SHAPE, Graph

        scaling = Scaling(*(parameters[name] for name in Scaling._fields))
        graph = Graph(self.architecture, scaling, parameters)
        graph.restore(parameters)

        def predict(recent: Panel) -> Prediction:
            window = recent.window(recent.end, self.architecture.window_hours + FILL_HOURS + 1)
            features = encode(window, scaling)
            quantiles = np.full((len(recent.station_ids), *OUTPUT_SHAPE), np.nan)
            # Silent stations stay out of the batch, where they would change the last bits of the others.
            if (stations := np.flatnonzero(features.anchored[:, -1].any(axis=-1))).size:
                quantiles[stations] = graph.predict(
                    features, stations, np.full_like(stations, window.hours - 1)
                )
            valid_hours = np.sum(~np.isnan(recent.pollutants), axis=1)
            declined = {
                f"no value in the last {FILL_HOURS} hours": ~features.anchored[:, -1],
                f"under {MIN_RECENT_HOURS} hours of recent history": valid_hours < MIN_RECENT_HOURS,
                "too little of this pollutant when it was trained": ~parameters["learned"],
            }
            if self.architecture.needs_weather:
                observed = features.grid[:, -FILL_HOURS:, len(POLLUTANTS) :, 1]
                declined[f"no weather in the last {FILL_HOURS} hours"] = (
                    observed.sum(axis=(1, 2))[:, None] == 0
                )
            return Prediction(np.maximum(quantiles, 0), declined)

        return predict
