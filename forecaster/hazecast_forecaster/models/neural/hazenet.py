"""Our own network: one for all stations and pollutants, with and without future weather.

It knows no station by name. Other stations reach it as the city's mean and as a fixed number of
neighbours, so stations can join, leave or go silent. A GRU then walks through the leads and the weather.
"""

import numpy as np

from hazecast.forecast.types import HORIZON_HOURS
from hazecast_forecaster.data.panel import Array
from hazecast_forecaster.features import lags
from hazecast_forecaster.features.encode import Features
from hazecast_forecaster.features.sampler import Query
from hazecast_forecaster.features.weather_forecast import future_weather
from hazecast_forecaster.models.base import Hyperparameters, Hypers, Parameters
from hazecast_forecaster.models.neural.architecture import WHOLE, Architecture, Tensor

_LEADS = np.arange(1, HORIZON_HOURS + 1)
# How fast what the origin shows stops mattering, in hours.
_FADING = np.exp(-(_LEADS[:, None] - 1) / np.array([1.5, 6, 24])).astype(np.float32)


class Hazenet(Architecture):
    name = "hazenet"
    needs_past_weather = False
    takes_future_weather = True
    batch_size = 48
    copies = 2
    emphasis = (2.5, 1, 1, 0.5, 0.5, 0.5)  # particles decide the index on most bad days
    compiled = True

    def __init__(self) -> None:
        self.defaults = {
            WHOLE: Hyperparameters(filters=64, units=64, learning_rate=5e-3, dropout=0.15, length=2.4)
        }

    def window_hours(self, constants: Parameters) -> int:
        return lags.WINDOW_HOURS

    def inputs(self, features: Features, query: Query, constants: Parameters) -> list[Array]:
        calendar = features.calendar[query.last_hours[:, None] + _LEADS]
        fading = np.broadcast_to(_FADING, (len(calendar), *_FADING.shape))
        ahead = np.concatenate([future_weather(features, query), calendar, fading], axis=-1)
        return [*lags.summarise(features, query), ahead]

    def branch(self, name: str, inputs: list[Tensor], hypers: Hypers, shape: tuple[int, int]) -> Tensor:
        from hazecast_forecaster.models.neural.backend import keras

        layers, hyper = keras.layers, hypers[name]
        pollutants, shared, ahead = inputs
        count = pollutants.shape[1]
        # The same filters read every pollutant, since all of them drift and fade alike.
        each = layers.Dense(hyper.filters, "silu")(pollutants)
        known = layers.Concatenate()([layers.Flatten()(each), shared])
        context = layers.Dense(2 * hyper.units, "silu")(layers.Dropout(hyper.dropout)(known))

        # A front may come early or late, so each lead also sees the hours around it.
        around = layers.Conv1D(16, 5, dilation_rate=2, padding="same")(ahead)
        states = layers.GRU(hyper.units, return_sequences=True)(
            layers.Concatenate()([ahead, around]), initial_state=layers.Dense(hyper.units, "tanh")(context)
        )
        hidden = layers.Dense(hyper.units)(layers.Concatenate()([states, ahead]))
        hidden = layers.Activation("silu")(hidden + layers.Dense(hyper.units)(context)[:, None])
        walked = layers.Dense(shape[1], kernel_initializer="zeros")(hidden)

        # The first hours follow mostly from the pollutant's own neighbourhood, by a short cut.
        near = layers.Dense(hyper.filters)(each) + layers.Dense(hyper.filters)(context)[:, None]
        near = layers.Concatenate()([layers.Activation("silu")(near), pollutants])
        terms = _FADING.shape[1] * shape[1] // count
        near = layers.EinsumDense("spf,pft->spt", (count, terms), kernel_initializer="zeros")(near)
        near = layers.Reshape((shape[1], _FADING.shape[1]))(near)
        return walked + keras.ops.einsum("sof,lf->slo", near, _FADING)
