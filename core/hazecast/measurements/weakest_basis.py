"""The basis of a figure that combines several hourly values."""

from collections.abc import Iterable
from typing import get_args

from hazecast.measurements.flags import Basis

_BEST_FIRST: tuple[Basis, ...] = get_args(Basis)


def weakest_basis(bases: Iterable[Basis | None]) -> Basis | None:
    """Return the least trustworthy of some bases. None stands for a figure that rests on no value."""
    present = set(bases)
    for basis in reversed(_BEST_FIRST):
        if basis in present:
            return basis
    return None
