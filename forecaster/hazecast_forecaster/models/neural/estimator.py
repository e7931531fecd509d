"""Any architecture as a model: when it can be trained, what it stores, and when it declines to answer.

The modules that import TensorFlow are imported only to fit or to load a network.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from hazecast.measurements.quantities import POLLUTANTS
from hazecast_forecaster.data.arrays import BoolArray, count_valid
from hazecast_forecaster.data.panel import Panel
from hazecast_forecaster.errors import NotEnoughHistoryError
from hazecast_forecaster.features.encode import FILL_HOURS, Features
from hazecast_forecaster.features.inputs import WEATHER_COLUMNS, WEATHER_INPUTS
from hazecast_forecaster.features.query import encode_at_origin
from hazecast_forecaster.features.scaling import MIN_TRAINING_HOURS, Scaling
from hazecast_forecaster.features.training_set import TrainingSet
from hazecast_forecaster.features.weather_forecast import covered_leads
from hazecast_forecaster.models.artifact import (
    Abilities,
    Contents,
    FittedModel,
    NamedArrays,
    under_prefix,
    with_prefix,
)
from hazecast_forecaster.models.base import (
    OnProgress,
    Prediction,
    Predictor,
    TrainingOptions,
    missing_quantiles,
)
from hazecast_forecaster.models.neural.architecture import Architecture

# A pollutant at a station needs this many values in the context for a network to forecast it.
MIN_RECENT_HOURS = 48
NO_RECENT_VALUE = f"no value in the last {FILL_HOURS} hours"

_SEED_LIMIT = 2**31


@dataclass(frozen=True)
class NeuralModel:
    """The model that trains and runs the networks of one architecture."""

    architecture: Architecture
    fallbacks: tuple[str, ...]

    @property
    def takes_future_weather(self) -> bool:
        """Whether it can use a weather forecast."""
        return self.architecture.takes_future_weather

    def training_set(self, history: Panel) -> TrainingSet:
        """Prepare a history for this network, or raise NotEnoughHistoryError."""
        name = self.architecture.name
        data = TrainingSet.from_history(history, name)
        has_weather = any(weather in data.scaling.usable_inputs for weather in WEATHER_INPUTS)
        if self.architecture.needs_past_weather and not has_weather:
            raise NotEnoughHistoryError(f"{name} needs {MIN_TRAINING_HOURS // 24} days of past weather.")
        return data

    def fit(self, history: Panel, options: TrainingOptions) -> FittedModel:
        """Learn from a history, or raise NotEnoughHistoryError."""
        return self.fit_to(self.training_set(history), options)

    def fit_to(self, data: TrainingSet, options: TrainingOptions) -> FittedModel:
        """Train each copy of the network on a history that is already prepared."""
        from hazecast_forecaster.models.neural.train_loop import train_network

        architecture = self.architecture
        settings = options.tuned.get(architecture.name, architecture.defaults)
        constants = architecture.constants(options)
        arrays = constants | _scaling_arrays(data.scaling)
        for copy in range(architecture.copies):
            copy_options = _options_for_copy(options, copy, architecture.copies)
            trained = train_network(architecture, settings, data, copy_options)
            arrays |= with_prefix(_copy_name(copy), trained.weights)
        contents = Contents(
            features=architecture.feature_names(constants),
            hyperparameters={branch: settings[branch] for branch in architecture.defaults},
            abilities=Abilities(inputs=data.scaling.usable_inputs, pollutants=data.learned_pollutants),
        )
        return FittedModel(contents, arrays)

    def has_current_features(self, fitted: FittedModel) -> bool:
        """Return whether `fitted` was trained on the features that the architecture reads today."""
        return fitted.contents.features == self.architecture.feature_names(fitted.arrays)

    def load(self, fitted: FittedModel) -> Predictor:
        """Build each copy of the network, and give it its stored weights."""
        return _NetworkPredictor(self.architecture, fitted)


class _NetworkPredictor:
    """Forecasts with the mean of a network's copies."""

    def __init__(self, architecture: Architecture, fitted: FittedModel) -> None:
        from hazecast_forecaster.models.neural.keras_model import KerasModel

        self._architecture = architecture
        self._scaling = stored_scaling(fitted)
        self._window_hours = architecture.window_hours(fitted.arrays)
        abilities = fitted.contents.abilities
        self._is_learned = np.isin(POLLUTANTS, abilities.pollutants if abilities else ())
        self._copies = []
        for copy in range(architecture.copies):
            network = KerasModel(architecture, fitted.contents.hyperparameters, self._scaling, fitted.arrays)
            network.restore(under_prefix(_copy_name(copy), fitted.arrays))
            self._copies.append(network)

    def __call__(self, recent: Panel) -> Prediction:
        features, query = encode_at_origin(recent, self._scaling, self._window_hours)
        quantiles = missing_quantiles(recent)
        if len(query) > 0:
            inputs = self._copies[0].inputs(features, query)
            by_copy = [network.predict(inputs) for network in self._copies]
            quantiles[query.stations] = np.maximum(by_copy, 0).mean(axis=0)
        prediction = Prediction(quantiles, declined=self._reasons_to_decline(recent, features))
        if self._architecture.takes_future_weather:
            return replace(prediction, used_weather=covered_leads(features))
        return prediction

    def _reasons_to_decline(self, recent: Panel, features: Features) -> dict[str, BoolArray]:
        valid_hours = count_valid(recent.pollutants, 1)
        declined = {
            NO_RECENT_VALUE: ~features.has_recent_value[:, -1],
            f"under {MIN_RECENT_HOURS} hours of recent history": valid_hours < MIN_RECENT_HOURS,
            "too little of this pollutant when it was trained": ~self._is_learned,
        }
        if self._architecture.needs_past_weather:
            weather_observed = features.hourly.column("observed")[:, -FILL_HOURS:, WEATHER_COLUMNS]
            has_weather = np.asarray(weather_observed.any(axis=(1, 2)))
            declined[f"no weather in the last {FILL_HOURS} hours"] = ~has_weather[:, None]
        return declined


def stored_scaling(fitted: FittedModel) -> Scaling:
    """Return the scaling that a fitted network was trained with."""
    arrays = fitted.arrays
    return Scaling(centre=arrays["centre"], spread=arrays["spread"], seasonal=bool(arrays["seasonal"]))


def _scaling_arrays(scaling: Scaling) -> NamedArrays:
    return {"centre": scaling.centre, "spread": scaling.spread, "seasonal": np.array(scaling.seasonal)}


def _copy_name(copy: int) -> str:
    return f"copy {copy}"


def _options_for_copy(options: TrainingOptions, copy: int, copies: int) -> TrainingOptions:
    """Give a copy a seed that no copy of another seed has, and its share of the progress."""
    return replace(
        options,
        seed=(options.seed * copies + copy) % _SEED_LIMIT,
        on_progress=partial(_report_overall_progress, options.on_progress, copy, copies),
    )


def _report_overall_progress(on_progress: OnProgress, copy: int, copies: int, share_of_copy: float) -> None:
    on_progress((copy + share_of_copy) / copies)
