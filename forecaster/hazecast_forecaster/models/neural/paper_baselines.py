"""The simpler networks that the three papers compare theirs with. See docs/papers.md."""

from dataclasses import replace

from hazecast_forecaster.models.hyperparameters import Hyperparameters
from hazecast_forecaster.models.neural.architecture import WHOLE, Tensor, import_keras
from hazecast_forecaster.models.neural.cnn_bilstm_attention import ATTENTION_PAPER_STEPS
from hazecast_forecaster.models.neural.stl_convlstm_gru import (
    CONVLSTM_SETTINGS,
    STL_PAPER_STEPS,
    encode_convlstm_gru,
)
from hazecast_forecaster.models.neural.windowed import USUAL_SETTINGS, InputWindow, WindowedArchitecture


def _encode_mlp(window: InputWindow, settings: Hyperparameters) -> Tensor:
    layers = import_keras().layers
    hidden = layers.Dense(settings.units, "relu")
    return hidden(layers.Flatten()(window.rows()))


def _encode_cnn(window: InputWindow, settings: Hyperparameters) -> Tensor:
    layers = import_keras().layers
    hidden = layers.Dense(settings.units, "relu")
    return hidden(layers.Flatten()(window.convolved(settings.filters)))


def _encode_lstm(window: InputWindow, settings: Hyperparameters) -> Tensor:
    lstm = import_keras().layers.LSTM(settings.units)
    return lstm(window.rows())


def _encode_gru(window: InputWindow, settings: Hyperparameters) -> Tensor:
    gru = import_keras().layers.GRU(settings.units)
    return gru(window.rows())


def _encode_cnn_gru(window: InputWindow, settings: Hyperparameters) -> Tensor:
    gru = import_keras().layers.GRU(settings.units)
    return gru(window.convolved(settings.filters))


PAPER_BASELINES = (
    WindowedArchitecture(
        name="mlp",
        encoder=_encode_mlp,
        steps=STL_PAPER_STEPS,
        defaults={WHOLE: replace(USUAL_SETTINGS, units=128)},
        unused_hyperparameters=("filters",),
    ),
    WindowedArchitecture(
        name="cnn",
        encoder=_encode_cnn,
        steps=ATTENTION_PAPER_STEPS,
        defaults={WHOLE: USUAL_SETTINGS},
    ),
    WindowedArchitecture(
        name="lstm",
        encoder=_encode_lstm,
        steps=ATTENTION_PAPER_STEPS,
        defaults={WHOLE: USUAL_SETTINGS},
        unused_hyperparameters=("filters",),
    ),
    WindowedArchitecture(
        name="gru",
        encoder=_encode_gru,
        steps=STL_PAPER_STEPS,
        defaults={WHOLE: USUAL_SETTINGS},
        unused_hyperparameters=("filters",),
    ),
    WindowedArchitecture(
        name="cnn-gru",
        encoder=_encode_cnn_gru,
        steps=STL_PAPER_STEPS,
        defaults={WHOLE: USUAL_SETTINGS},
    ),
    WindowedArchitecture(
        name="convlstm-gru",
        encoder=encode_convlstm_gru,
        steps=STL_PAPER_STEPS,
        defaults={WHOLE: CONVLSTM_SETTINGS},
    ),
)
