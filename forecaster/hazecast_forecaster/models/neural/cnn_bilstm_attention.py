"""The model `cnn-bilstm-attention`, after a study of Liaoning's cities. See docs/papers.md."""

from dataclasses import replace

from hazecast_forecaster.models.hyperparameters import Hyperparameters
from hazecast_forecaster.models.neural.architecture import WHOLE, Tensor, import_keras
from hazecast_forecaster.models.neural.windowed import USUAL_SETTINGS, InputWindow, WindowedArchitecture

# The hours that it reads. The networks that its paper compares it with read as many.
ATTENTION_PAPER_STEPS = 12


def _encode(window: InputWindow, settings: Hyperparameters) -> Tensor:
    """Apply a convolution and an LSTM in both directions, and let the last step attend to all steps.

    Both directions run within the past window, so neither sees the future.
    """
    layers = import_keras().layers
    bilstm = layers.Bidirectional(layers.LSTM(settings.units, return_sequences=True))
    states = bilstm(window.convolved(settings.filters))
    last_state = states[:, -1:]
    attended = layers.MultiHeadAttention(num_heads=1, key_dim=settings.units)(last_state, states)
    return layers.Flatten()(layers.Concatenate()([last_state, attended]))


CNN_BILSTM_ATTENTION = WindowedArchitecture(
    name="cnn-bilstm-attention",
    encoder=_encode,
    steps=ATTENTION_PAPER_STEPS,
    defaults={WHOLE: replace(USUAL_SETTINGS, units=48)},
)
