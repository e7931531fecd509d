"""Choosing the layout of a table from its header."""

import re
from collections.abc import Sequence
from zoneinfo import ZoneInfo

from hazecast_ingest.files.headings import header_names
from hazecast_ingest.files.headings.heading import Header
from hazecast_ingest.files.layouts.layout import GENERAL_LAYOUT_NAME, Layout, Stamp
from hazecast_ingest.files.layouts.load import shipped_layouts


def recognise_layout(header: Header, user_layouts: Sequence[Layout] = ()) -> Layout | None:
    """Return the layout of a table of measurements, or None if the header is not that of one.

    The user's layouts are tried first, then the shipped ones, and last the usual names of columns.
    """
    for layout in (*user_layouts, *shipped_layouts()):
        if layout.fits(header):
            return layout
    return _general_layout(header)


def _general_layout(header: Header) -> Layout | None:
    """Make up a layout from the usual names of columns.

    It settles only what the headings say. If they do not give the zone, the stamp or the unit of CO, the user
    has to.
    """
    time_keys = next((keys for keys in header_names.TIME_KEY_SETS if header.keys.issuperset(keys)), None)
    if time_keys is None:
        return None
    is_long = header.has_any(header_names.PARAMETER_KEYS) and header.has_any(header_names.VALUE_KEYS)
    if not is_long and not any(header_names.quantity_named(key) for key in header.keys):
        return None

    stamp = _stamp_named_by(time_keys[0])
    return Layout(
        name=GENERAL_LAYOUT_NAME,
        time=time_keys,
        end=header.first_of(header_names.END_KEYS) if stamp == "start" else None,
        stamp=stamp,
        timezone=ZoneInfo("UTC") if _says_utc(header, time_keys) else None,
        parameter=header.first_of(header_names.PARAMETER_KEYS) if is_long else None,
        value=header.first_of(header_names.VALUE_KEYS) if is_long else None,
        unit=header.first_of(header_names.UNIT_KEYS) if is_long else None,
        validity=header.first_of(header_names.VALIDITY_KEYS) if is_long else None,
    )


def _stamp_named_by(time_key: str) -> Stamp | None:
    if time_key in header_names.START_KEYS:
        return "start"
    if time_key in header_names.END_KEYS:
        return "end"
    return None


def _says_utc(header: Header, time_keys: Sequence[str]) -> bool:
    """Tell whether a heading of the time names UTC, as "time (UTC)" does and "time (UTC+8)" does not."""
    full_keys = [heading.full_key for heading in header.headings if heading.key in time_keys]
    return any(re.search("utc|gmt$", key) and not re.search(r"\d", key) for key in full_keys)
