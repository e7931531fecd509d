"""The model `rnn`: the plain recurrent network of Tang, Tang and Liu. See docs/papers.md.

It reads the pollutants alone, so it also answers for stations that have no weather.
"""

from dataclasses import replace

from hazecast_forecaster.models.hyperparameters import Hyperparameters
from hazecast_forecaster.models.neural.architecture import WHOLE, Tensor, import_keras
from hazecast_forecaster.models.neural.windowed import USUAL_SETTINGS, InputWindow, WindowedArchitecture

# At half the usual gain the state forgets. At full gain a plain RNN learns the last hours poorly.
_RECURRENT_INITIALIZER = {"class_name": "Orthogonal", "config": {"gain": 0.5}}


def _encode(window: InputWindow, settings: Hyperparameters) -> Tensor:
    layers = import_keras().layers
    recurrent = layers.SimpleRNN(settings.units, recurrent_initializer=_RECURRENT_INITIALIZER, unroll=True)
    return recurrent(window.rows())


RNN = WindowedArchitecture(
    name="rnn",
    encoder=_encode,
    steps=24,
    defaults={WHOLE: replace(USUAL_SETTINGS, units=96)},
    unused_hyperparameters=("filters",),
    needs_past_weather=False,
)
