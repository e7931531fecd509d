"""What all payload formats share: the result, the error, and a node's own map from channels to quantities."""

import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from hazecast.errors import HazecastError
from hazecast.measurements.quantities import QUANTITIES, Quantity, Values

# What a report can carry. A sensor that sends more has failed.
MAX_MAGNITUDE = 1e15

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?"
_TYPED = re.compile(rf"([^=]{{1,40}})=(\w+)(?:\*(-?{_NUMBER}))?([+-]{_NUMBER})?")
_Factor = Annotated[float, Field(gt=-1e9, lt=1e9)]


class PayloadError(ValueError):
    pass


class Channel(BaseModel):
    """The value in the quantity's unit is the node's number times `scale`, plus `offset`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    quantity: Quantity
    scale: _Factor = 1
    offset: _Factor = 0

    def apply(self, number: float) -> float:
        return round(number * self.scale + self.offset, 6)

    @classmethod
    def parse(cls, text: str) -> tuple[str, Self]:
        """From what a person types, such as AD0=co*0.05-1.2."""
        try:
            if found := _TYPED.fullmatch(text.replace(" ", "").lower()):
                fields = {"quantity": found[2], "scale": found[3] or 1, "offset": found[4] or 0}
                return found[1], cls.model_validate(fields)
        except ValidationError:
            pass
        raise HazecastError(
            f"{text[:80]!r} is not a channel. Write it like 1=pm25 or AD0=co*0.05-1.2, "
            f"with one of: {', '.join(QUANTITIES)}."
        )


def channel_key(name: str) -> str:
    """PM2.5, pm2_5 and PM 2.5 are one name. PM1.0 is PM1, and PM10.0 is PM10."""
    whole = re.sub(r"^(pm[\W_]*\d+)[._]0$", r"\1", name.casefold())
    return re.sub(r"[\W_]", "", whole)


def samples_from(measured: Iterable[tuple[Quantity, float]]) -> list[Values]:
    """A quantity that comes again begins the next sample. NaN and infinity are a failed sensor."""
    samples: list[Values] = []
    for quantity, value in measured:
        if abs(value) < MAX_MAGNITUDE:
            if not samples or quantity in samples[-1]:
                samples.append({})
            samples[-1][quantity] = value
    return samples


Channels = Mapping[str, Channel]
