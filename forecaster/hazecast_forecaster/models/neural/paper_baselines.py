"""The networks of the three papers, and those that the papers compare them with. See docs/papers.md."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from hazecast.measurements.quantities import POLLUTANTS
from hazecast_forecaster.data.panel import Array
from hazecast_forecaster.features import stl
from hazecast_forecaster.features.encode import INPUTS, Features, hours_up_to
from hazecast_forecaster.features.sampler import Query
from hazecast_forecaster.models.base import Hyperparameters, Hypers, Parameters, TrainingOptions
from hazecast_forecaster.models.neural.architecture import WHOLE, Architecture, Tensor

# From keras.layers, a window of [step, input, channel], its calendar and the settings, to one state.
Body: TypeAlias = Callable[[Tensor, Tensor, Tensor, Hyperparameters], Tensor]


def _rows(layers: Tensor, window: Tensor, calendar: Tensor) -> Tensor:
    """One row for each step."""
    return layers.Concatenate()([layers.Reshape((window.shape[1], -1))(window), calendar])


def _convolved(layers: Tensor, window: Tensor, calendar: Tensor, hyper: Hyperparameters) -> Tensor:
    return layers.Conv1D(hyper.filters, 3, padding="causal", activation="relu")(
        _rows(layers, window, calendar)
    )


def _rnn(layers: Tensor, window: Tensor, calendar: Tensor, hyper: Hyperparameters) -> Tensor:
    # At half the usual gain the state forgets. At full gain a plain RNN learns the last hours poorly.
    start = {"class_name": "Orthogonal", "config": {"gain": 0.5}}
    return layers.SimpleRNN(hyper.units, recurrent_initializer=start, unroll=True)(
        _rows(layers, window, calendar)
    )


def _mlp(layers: Tensor, window: Tensor, calendar: Tensor, hyper: Hyperparameters) -> Tensor:
    return layers.Dense(hyper.units, "relu")(layers.Flatten()(_rows(layers, window, calendar)))


def _cnn(layers: Tensor, window: Tensor, calendar: Tensor, hyper: Hyperparameters) -> Tensor:
    return layers.Dense(hyper.units, "relu")(layers.Flatten()(_convolved(layers, window, calendar, hyper)))


def _lstm(layers: Tensor, window: Tensor, calendar: Tensor, hyper: Hyperparameters) -> Tensor:
    return layers.LSTM(hyper.units)(_rows(layers, window, calendar))


def _gru(layers: Tensor, window: Tensor, calendar: Tensor, hyper: Hyperparameters) -> Tensor:
    return layers.GRU(hyper.units)(_rows(layers, window, calendar))


def _cnn_gru(layers: Tensor, window: Tensor, calendar: Tensor, hyper: Hyperparameters) -> Tensor:
    return layers.GRU(hyper.units)(_convolved(layers, window, calendar, hyper))


def _convlstm_gru(layers: Tensor, window: Tensor, calendar: Tensor, hyper: Hyperparameters) -> Tensor:
    across_inputs = layers.ConvLSTM1D(hyper.filters, 3, padding="same", return_sequences=True, unroll=True)(
        window
    )
    return layers.GRU(hyper.units, unroll=True)(_rows(layers, across_inputs, calendar))


def _cnn_bilstm_attention(layers: Tensor, window: Tensor, calendar: Tensor, hyper: Hyperparameters) -> Tensor:
    """Both directions run within the past window. The last step then attends to all of them."""
    states = layers.Bidirectional(layers.LSTM(hyper.units, return_sequences=True))(
        _convolved(layers, window, calendar, hyper)
    )
    last = states[:, -1:]
    attended = layers.MultiHeadAttention(num_heads=1, key_dim=hyper.units)(last, states)
    return layers.Flatten()(layers.Concatenate()([last, attended]))


@dataclass(frozen=True)
class Windowed(Architecture):
    """Reads the last hours, and gives every lead at once through a dense layer."""

    name: str
    body: Body
    steps: int
    defaults: Hypers
    unused: tuple[str, ...] = ()
    needs_past_weather: bool = True

    def window_hours(self, constants: Parameters) -> int:
        return self.steps

    def inputs(self, features: Features, query: Query, constants: Parameters) -> list[Array]:
        """The calendar, then one window for each branch."""
        hours, count = (
            hours_up_to(query.last_hours, self.steps),
            len(INPUTS if self.needs_past_weather else POLLUTANTS),
        )
        window = features.grid[query.stations[:, None], hours, :count] * query.kept[:, None, :count, None]
        return [features.calendar[hours], window]

    def branch(self, name: str, inputs: list[Tensor], hypers: Hypers, shape: tuple[int, int]) -> Tensor:
        from hazecast_forecaster.models.neural.backend import keras

        layers, (calendar, *windows) = keras.layers, inputs
        state = self.body(layers, windows[list(self.defaults).index(name)], calendar, hypers[name])
        output = layers.Dense(shape[0] * shape[1], kernel_initializer="zeros")(
            layers.Dropout(hypers[name].dropout)(state)
        )
        return layers.Reshape(shape)(output)


class Decomposed(Windowed):
    """A branch each for trend, season and remainder, with that part of every pollutant as its value."""

    def constants(self, training: TrainingOptions) -> Parameters:
        return {"stl": stl.stl_matrix(training.stl_period_hours)[:, -self.steps :].astype(np.float32)}

    def window_hours(self, constants: Parameters) -> int:
        return int(constants["stl"].shape[-1])

    def inputs(self, features: Features, query: Query, constants: Parameters) -> list[Array]:
        calendar, window = super().inputs(features, query, constants)
        count, hours = len(POLLUTANTS), hours_up_to(query.last_hours, self.window_hours(constants))
        series = features.grid[query.stations[:, None], hours, :count, 0] * query.kept[:, None, :count]
        windows = [window.copy() for _ in stl.PARTS]
        for each, matrix in zip(windows, constants["stl"], strict=True):
            each[:, :, :count, 0] = matrix @ series
        return [calendar, *windows]


_USUAL = Hyperparameters(filters=64, units=64, learning_rate=2e-3, dropout=0.1, length=1.0)
_CONVLSTM = Hyperparameters(filters=8, units=32, learning_rate=3e-3, dropout=0.1, length=1.0)
_NO_FILTERS = ("filters",)

# The STL paper reads 8 hours, and its comparison networks do the same here.
PUBLISHED = (
    Windowed("rnn", _rnn, 24, {WHOLE: _USUAL._replace(units=96)}, _NO_FILTERS, needs_past_weather=False),
    Decomposed("stl-convlstm-gru", _convlstm_gru, 8, dict.fromkeys(stl.PARTS, _CONVLSTM)),
    Windowed("cnn-bilstm-attention", _cnn_bilstm_attention, 12, {WHOLE: _USUAL._replace(units=48)}),
    Windowed("mlp", _mlp, 8, {WHOLE: _USUAL._replace(units=128)}, _NO_FILTERS),
    Windowed("cnn", _cnn, 12, {WHOLE: _USUAL}),
    Windowed("lstm", _lstm, 12, {WHOLE: _USUAL}, _NO_FILTERS),
    Windowed("gru", _gru, 8, {WHOLE: _USUAL}, _NO_FILTERS),
    Windowed("cnn-gru", _cnn_gru, 8, {WHOLE: _USUAL}),
    Windowed("convlstm-gru", _convlstm_gru, 8, {WHOLE: _CONVLSTM}),
)
