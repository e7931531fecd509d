"""Choosing the unit of a quantity among the places that may state one."""

from collections.abc import Mapping

from hazecast.errors import HazecastError
from hazecast.measurements.quantities import UNITS, Quantity
from hazecast_ingest.files.columns.title_units import UNCLEAR


def choose_unit(
    quantity: Quantity,
    *,
    stated_unit: str | None,
    option_units: Mapping[Quantity, str],
    layout_units: Mapping[Quantity, str],
    title_units: Mapping[Quantity, str],
) -> str:
    """Return the unit in which a column is read. The arguments are in their order of precedence.

    `stated_unit` is the one in the heading, in a row of units or in a column of units. If nothing gives a
    unit, the quantity's own is assumed, except for CO.
    """
    unit = (
        stated_unit or option_units.get(quantity) or layout_units.get(quantity) or title_units.get(quantity)
    )
    if unit == UNCLEAR:
        example = UNITS[quantity].replace("µ", "u").replace("³", "3")
        raise HazecastError(
            f"the title leaves the unit of {quantity} open. Give it, as in --unit {quantity}={example}."
        )
    if unit:
        return unit
    if quantity == "co":
        raise HazecastError(
            "CO has no unit, and is published in both mg/m³ and µg/m³. "
            "Add --unit co=mg/m3 (typical values are near 1) or --unit co=ug/m3 (near 1000)."
        )
    return UNITS[quantity]
