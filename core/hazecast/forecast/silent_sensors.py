"""The rule that takes silent sensors out of an area's forecast.

A sensor that has fallen silent is still forecast, but only from old values or from climatology. Counted
with the others, it would dilute an episode that they are reporting.
"""

from collections.abc import Sequence

SILENT_AFTER_HOURS = 24


def counts_for_area(hours_silent: Sequence[float]) -> list[bool]:
    """Tell which of an area's sensors of one pollutant count for the area's forecast.

    `hours_silent` holds, for each sensor, the hours from the end of its last valid hour to the origin, or
    infinity if it has none. Where all are silent they all count, since there is nothing better.
    """
    reporting = [hours <= SILENT_AFTER_HOURS for hours in hours_silent]
    if any(reporting):
        return reporting
    return [True] * len(reporting)
