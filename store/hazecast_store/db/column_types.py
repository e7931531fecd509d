"""Column types that behave alike on SQLite and PostgreSQL."""

import math
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    DateTime,
    Dialect,
    Integer,
    TypeDecorator,
    cast,
    func,
    type_coerce,
)
from sqlalchemy.types import TypeEngine

from hazecast.measurements.quantities import Quantity, Values

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


def to_microseconds(moment: datetime | None) -> int | None:
    """Fails for a datetime without a zone."""
    return None if moment is None else (moment - _EPOCH) // _MICROSECOND


def from_microseconds(count: int) -> datetime:
    return _EPOCH + count * _MICROSECOND


class UtcTime(TypeDecorator[datetime]):
    """An instant. SQLite would drop the offset of a datetime, so there it is microseconds since 1970."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def load_dialect_impl(self, dialect: Dialect) -> TypeEngine[Any]:
        return BigInteger() if dialect.name == "sqlite" else DateTime(timezone=True)

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | int | None:
        if value is None:
            return None
        microseconds = to_microseconds(value)
        return microseconds if dialect.name == "sqlite" else value

    def process_result_value(self, value: datetime | int | None, dialect: Dialect) -> datetime | None:
        if isinstance(value, int):
            return from_microseconds(value)
        return value and value.astimezone(UTC)


def to_cells(values: Values, quantities: tuple[Quantity, ...]) -> list[float | None]:
    """SQLite would store NaN as NULL and PostgreSQL as NaN, so neither gets one."""
    if not math.isfinite(sum(values.values())):
        raise ValueError(f"{values} is not finite")
    return list(map(values.get, quantities))


def from_cells(cells: list[float | None], quantities: tuple[Quantity, ...]) -> Values:
    return {quantity: cell for quantity, cell in zip(quantities, cells, strict=True) if cell is not None}


def to_pairs(by_quantity: Mapping[Quantity, str]) -> str | None:
    """Like "pm25:stuck o3:incomplete"."""
    return " ".join(f"{name}:{word}" for name, word in by_quantity.items()) if by_quantity else None


def from_pairs(text: str | None) -> dict[Any, Any]:
    return dict(pair.split(":") for pair in text.split()) if text else {}


def hours_since(connection: Connection, time: ColumnElement[datetime], start: datetime) -> ColumnElement[int]:
    """For times that are whole hours after `start`."""
    if connection.dialect.name == "sqlite":
        return (type_coerce(time, BigInteger) - to_microseconds(start)) // 3_600_000_000
    return cast((func.date_part("epoch", time) - start.timestamp()) / 3600, Integer)
