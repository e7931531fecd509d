"""The model `hazenet`: one network for all stations and pollutants, with and without future weather.

It knows no station by name. Other stations reach it as the city's mean and as a fixed number of
neighbours, so stations can join, leave or go silent. A GRU then walks through the leads and the weather.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from hazecast.measurements.quantities import POLLUTANTS
from hazecast_forecaster.data.panel import LEADS
from hazecast_forecaster.features import lags
from hazecast_forecaster.features.encode import Features
from hazecast_forecaster.features.query import Query
from hazecast_forecaster.features.summary import summarise
from hazecast_forecaster.features.table import FeatureTable
from hazecast_forecaster.features.weather_forecast import future_weather
from hazecast_forecaster.models.artifact import NamedArrays
from hazecast_forecaster.models.hyperparameters import Hyperparameters
from hazecast_forecaster.models.neural.architecture import (
    WHOLE,
    Architecture,
    OutputShape,
    Tensor,
    import_keras,
)

# [lead, feature]: curves that tell how much of what the origin shows still matters, at three speeds.
_FADING = FeatureTable.from_columns(
    {f"fading_{hours}h": np.exp(-(LEADS - 1) / hours) for hours in (1.5, 6, 24)}
)


@dataclass(frozen=True, kw_only=True)
class Hazenet(Architecture):
    """A summary of the past gives a context. A walk through the leads and a short cut both start from it."""

    def window_hours(self, constants: NamedArrays) -> int:
        """Return the length of the past that is summarised."""
        return lags.WINDOW_HOURS

    def inputs(self, features: Features, query: Query, constants: NamedArrays) -> dict[str, FeatureTable]:
        """Return the summary of the past, and the weather and the calendar of each lead."""
        fading = np.broadcast_to(_FADING.values, (len(query), *_FADING.values.shape))
        ahead = FeatureTable.join(
            future_weather(features, query),
            features.calendar.rows(query.last_hours[:, None] + LEADS),
            FeatureTable(_FADING.names, fading),
        )
        summary = summarise(features, query)
        return {"pollutants": summary.pollutants, "shared": summary.shared, "ahead": ahead}

    def build_branch(
        self, branch: str, inputs: Mapping[str, Tensor], settings: Hyperparameters, shape: OutputShape
    ) -> Tensor:
        """Apply the layers of the whole network, which has one branch."""
        layers = import_keras().layers
        # The same filters read every pollutant, since all of them drift and fade alike.
        filtered = layers.Dense(settings.filters, "silu")(inputs["pollutants"])
        past = layers.Concatenate()([layers.Flatten()(filtered), inputs["shared"]])
        context = layers.Dense(2 * settings.units, "silu")(layers.Dropout(settings.dropout)(past))

        walked = _walk_through_leads(inputs["ahead"], context, settings, shape)
        return walked + _short_cut(inputs["pollutants"], filtered, context, settings, shape)


def _walk_through_leads(
    ahead: Tensor, context: Tensor, settings: Hyperparameters, shape: OutputShape
) -> Tensor:
    """Run a GRU from the context through the weather of each lead, and return [sample, lead, output]."""
    layers = import_keras().layers
    # A front may come early or late, so each lead also sees the four hours on either side.
    around = layers.Conv1D(filters=16, kernel_size=5, dilation_rate=2, padding="same")(ahead)
    gru = layers.GRU(settings.units, return_sequences=True)
    steps = layers.Concatenate()([ahead, around])
    first_state = layers.Dense(settings.units, "tanh")(context)
    states = gru(steps, initial_state=first_state)

    from_lead = layers.Dense(settings.units)(layers.Concatenate()([states, ahead]))
    from_context = layers.Dense(settings.units)(context)[:, None]
    hidden = layers.Activation("silu")(from_lead + from_context)
    return layers.Dense(shape.outputs_per_lead, kernel_initializer="zeros")(hidden)


def _short_cut(
    pollutants: Tensor, filtered: Tensor, context: Tensor, settings: Hyperparameters, shape: OutputShape
) -> Tensor:
    """Give each output as a sum of the fading curves, and return [sample, lead, output].

    The first hours follow mostly from the pollutant's own features, which reach the output directly here.
    """
    keras = import_keras()
    layers = keras.layers
    from_pollutant = layers.Dense(settings.filters)(filtered)
    from_context = layers.Dense(settings.filters)(context)[:, None]
    hidden = layers.Activation("silu")(from_pollutant + from_context)
    hidden = layers.Concatenate()([hidden, pollutants])

    # In the equations, s is the sample, p the pollutant, f a feature, t a term, o an output, c a curve
    # and l the lead. Each pollutant has its own weights, and one term for each of its outputs and each curve.
    curves = len(_FADING.names)
    terms = curves * shape.outputs_per_lead // len(POLLUTANTS)
    amplitudes = layers.EinsumDense("spf,pft->spt", (len(POLLUTANTS), terms), kernel_initializer="zeros")
    by_output = layers.Reshape((shape.outputs_per_lead, curves))(amplitudes(hidden))
    return keras.ops.einsum("soc,lc->slo", by_output, _FADING.values)


HAZENET = Hazenet(
    name="hazenet",
    defaults={WHOLE: Hyperparameters(filters=64, units=64, learning_rate=5e-3, dropout=0.15, length=2.4)},
    needs_past_weather=False,
    takes_future_weather=True,
    batch_size=48,
    copies=2,
    # Particles decide the index on most bad days.
    loss_weights={"pm25": 2.5, "no2": 0.5, "co": 0.5, "o3": 0.5},
    use_xla=True,
)
