"""What the forecaster and its readers agree on."""

import struct
from typing import NamedTuple

HORIZON_HOURS = 72
QUANTILE_LEVELS = (0.1, 0.5, 0.9)
MODEL_NAMES = ("persistence", "climatology", "rnn", "stl-convlstm-gru")


class Quantiles(NamedTuple):
    q10: float
    q50: float
    q90: float


def unpack_quantiles(packed: bytes) -> list[Quantiles]:
    """By lead, from little-endian float32. Three decimals drop the noise of that format."""
    return [Quantiles(*(round(value, 3) for value in lead)) for lead in struct.iter_unpack("<3f", packed)]
