"""Reading a column of units, and applying a unit that several quantities share."""

import re
from collections.abc import Collection

from hazecast.measurements.quantities import Quantity
from hazecast.measurements.units import is_unit_of
from hazecast_ingest.files.formats.cell_text import plain_text

# The heading 单位 means both "unit" and "organisation". An office's name ends with one of these characters.
_OFFICE_NAME = re.compile(r"[\u4e00-\u9fff]*[站局心司所院厅部处队校学]")
_USUAL_CO_UNIT_STARTS = ("mg", "毫克", "ppm")


def unit_in_cell(cell: str, quantity: Quantity, sharing_quantities: Collection[Quantity]) -> str | None:
    """Return the unit that a cell gives to one of the quantities that share its column, if it gives any."""
    unit = cell.strip()
    if not unit or _OFFICE_NAME.fullmatch(unit):
        return None
    if len(sharing_quantities) > 1:
        return shared_unit_for(quantity, unit, sharing_quantities)
    return unit


def shared_unit_for(quantity: Quantity, unit: str, sharing_quantities: Collection[Quantity]) -> str | None:
    """Return a unit that is stated for several quantities, if it holds for this one of them.

    A unit that fits none of them is returned too, so that it is refused and not passed over.
    """
    if not is_unit_of(quantity, unit):
        fits_another = any(is_unit_of(other, unit) for other in sharing_quantities)
        return None if fits_another else unit
    # A table that claims µg/m³ or ppb for everything very often has its CO in mg/m³ or ppm all the same.
    if quantity == "co" and not plain_text(unit).startswith(_USUAL_CO_UNIT_STARTS):
        return None
    return unit
