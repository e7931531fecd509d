"""The model contract for any architecture: when it can train, when it declines, and what it saves."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from hazecast.forecast.types import HORIZON_HOURS, QUANTILE_LEVELS
from hazecast.measurements.quantities import POLLUTANTS
from hazecast_forecaster.data.panel import Array, Panel
from hazecast_forecaster.errors import NotEnoughHistoryError
from hazecast_forecaster.features.encode import FILL_HOURS, Features, Scaling, encode
from hazecast_forecaster.features.sampler import Query
from hazecast_forecaster.features.training_set import Dataset
from hazecast_forecaster.features.weather_forecast import covered_leads
from hazecast_forecaster.models.base import (
    Hyperparameters,
    Parameters,
    Prediction,
    Predictor,
    TrainingOptions,
    nested,
    unnested,
)
from hazecast_forecaster.models.neural.architecture import Architecture

MIN_RECENT_HOURS = 48


@dataclass(frozen=True)
class NeuralModel:
    architecture: Architecture
    fallbacks: tuple[str, ...]

    @property
    def takes_future_weather(self) -> bool:
        return self.architecture.takes_future_weather

    def dataset(self, history: Panel) -> Dataset:
        data = Dataset.of(history, self.architecture.name)
        if self.architecture.needs_past_weather and np.isnan(data.scaling.centre[len(POLLUTANTS) :]).all():
            raise NotEnoughHistoryError(f"{self.architecture.name} needs 28 days of past weather.")
        return data

    def fit(self, history: Panel, training: TrainingOptions) -> Parameters:
        return self.fit_to(self.dataset(history), training)

    def fit_to(self, data: Dataset, training: TrainingOptions) -> Parameters:
        from hazecast_forecaster.models.neural.train_loop import learn

        hypers = training.tuned.get(self.architecture.name, self.architecture.defaults)
        parameters, copies = self.architecture.constants(training), self.architecture.copies
        for copy in range(copies):
            report = partial(_report_share, training, copy, copies)
            own = replace(training, seed=(training.seed * copies + copy) % 2**31, on_progress=report)
            parameters |= nested(f"copy {copy}", learn(self.architecture, hypers, data, own)[0])
        settings = np.array([hypers[name] for name in self.architecture.defaults])
        return parameters | data.scaling._asdict() | {"learned": data.learned, "hypers": settings}

    def load(self, parameters: Parameters) -> Predictor:
        from hazecast_forecaster.models.neural.keras_model import Graph

        architecture, scaling = self.architecture, stored_scaling(parameters)
        hypers = {
            name: Hyperparameters.of(*row)
            for name, row in zip(architecture.defaults, parameters["hypers"].tolist(), strict=True)
        }
        graphs = [Graph(architecture, hypers, scaling, parameters) for _ in range(architecture.copies)]
        for copy, graph in enumerate(graphs):
            graph.restore(unnested(f"copy {copy}", parameters))

        def predict(recent: Panel) -> Prediction:
            features, query = at_origin(recent, scaling, architecture.window_hours(parameters))
            quantiles = np.full((*recent.pollutants[:, 0].shape, HORIZON_HOURS, len(QUANTILE_LEVELS)), np.nan)
            if query.stations.size:
                inputs = graphs[0].inputs(features, query)
                quantiles[query.stations] = np.maximum([graph.predict(inputs) for graph in graphs], 0).mean(
                    axis=0
                )
            declined = reasons_to_decline(recent, features, parameters["learned"])
            if architecture.needs_past_weather:
                observed = features.grid[:, -FILL_HOURS:, len(POLLUTANTS) :, 1].sum(axis=(1, 2))
                declined[f"no weather in the last {FILL_HOURS} hours"] = observed[:, None] == 0
            return Prediction(
                quantiles, declined, architecture.takes_future_weather and covered_leads(features)
            )

        return predict


def _report_share(training: TrainingOptions, copy: int, copies: int, share: float) -> None:
    training.on_progress((copy + share) / copies)


def stored_scaling(parameters: Parameters) -> Scaling:
    return Scaling(*(parameters[name] for name in Scaling._fields))


def at_origin(recent: Panel, scaling: Scaling, window_hours: int) -> tuple[Features, Query]:
    """Silent stations stay out of the query, where they would change the last bits of the others' results."""
    window = replace(recent.window(recent.end, window_hours + FILL_HOURS + 1), future=recent.future)
    features = encode(window, scaling)
    stations = np.flatnonzero(features.anchored[:, -1].any(axis=-1))
    return features, Query.plain(stations, np.full_like(stations, window.hours - 1))


def reasons_to_decline(recent: Panel, features: Features, learned: Array) -> dict[str, Array]:
    valid_hours = np.sum(~np.isnan(recent.pollutants), axis=1)
    return {
        f"no value in the last {FILL_HOURS} hours": ~features.anchored[:, -1],
        f"under {MIN_RECENT_HOURS} hours of recent history": valid_hours < MIN_RECENT_HOURS,
        "too little of this pollutant when it was trained": ~learned,
    }
