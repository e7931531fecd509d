"""Recognising each table in a file, and reading it."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from hazecast.blocks import Block
from hazecast.places import Place
from hazecast_ingest.files.history import HistoryReader, ReadOptions
from hazecast_ingest.files.layouts import LAYOUTS, is_station_list, layout_for
from hazecast_ingest.files.sources import is_archive, sources_in
from hazecast_ingest.files.station_list import read_places
from hazecast_ingest.files.table import Heading, Table, UnknownLayoutError, open_table

_EXPECTED = "the columns of a station list (station, latitude, longitude) or of a layout: " + "; ".join(
    f"{layout.name} ({', '.join((*layout.time, *layout.marks))}, ...)" for layout in LAYOUTS
)


class Understanding(NamedTuple):
    layout: str
    columns: str = ""


class Content(NamedTuple):
    """One table. Use up its blocks before asking for the next table."""

    table: Table
    understood_as: Understanding
    places: list[Place]
    blocks: Iterator[Block]


def read_file(path: Path, options: ReadOptions, city_zone: ZoneInfo, skipped: list[str]) -> Iterator[Content]:
    """Archives come with unrelated tables, whose names are added to `skipped`."""
    recognised = False
    for source in sources_in(path):
        try:
            table = open_table(source, _is_known, _EXPECTED, options.encoding)
        except UnknownLayoutError:
            if not is_archive(path):
                raise
            skipped.append(source.name)
            continue
        recognised = True
        if layout := layout_for(table.headings):
            reader = HistoryReader(table, layout, options, city_zone)
            columns = ", ".join(f"{text} as {name}" for text, name in reader.describe_columns().items())
            how = (
                f"the {layout.name} layout, with stamps in {reader.zone} at the {reader.stamp} of each period"
            )
            if unread := reader.unread_columns():
                how += f"; not read: {', '.join(unread[:20])}"
            yield Content(table, Understanding(how, columns), [], reader.blocks())
        else:
            yield Content(table, Understanding("a station list"), read_places(table), iter(()))
    if not recognised:
        raise UnknownLayoutError(f"{path} holds no table that Hazecast knows. It needs {_EXPECTED}.")


def _is_known(headings: Sequence[Heading]) -> bool:
    return layout_for(headings) is not None or is_station_list(headings)
