"""Recognising each table in a file, and reading it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from hazecast.geo.station import Place
from hazecast.measurements.reading_batch import ReadingBatch
from hazecast_ingest.files.columns.layouts import layout_for
from hazecast_ingest.files.formats.archives import holds_several, sources_in
from hazecast_ingest.files.formats.csv_table import Table, UnknownLayoutError, open_table
from hazecast_ingest.files.measurement_reader import HistoryReader
from hazecast_ingest.files.options import ReadOptions
from hazecast_ingest.files.station_reader import is_station_list, read_places
from hazecast_ingest.files.timestamps.averaging_period import DailyValuesError, StoredInterval

_EXPECTED = (
    "a column for the time (time, 时间) and one for a quantity (PM2.5, "
    "细颗粒物), or the columns of a station "
    "list (station, latitude, longitude), or a layout of your own, given with --layout"
)


class Content(NamedTuple):
    """One table. Use up its chunks before asking how it was read, or for the next table."""

    table: Table
    places: list[Place]
    chunks: Iterator[list[ReadingBatch]]
    describe: Callable[[], tuple[str, list[str]]]


def read_file(
    path: Path,
    options: ReadOptions,
    city_zone: ZoneInfo,
    skipped: list[str],
    stored: StoredInterval = lambda *_: None,
) -> Iterator[Content]:
    """Archives and workbooks come with unrelated or daily tables, whose names are added to `skipped`."""
    recognised = False
    daily: DailyValuesError | None = None
    for source in sources_in(path):
        try:
            table = open_table(
                source,
                lambda header: bool(layout_for(header, options.layouts)) or is_station_list(header),
                _EXPECTED,
                options.encoding,
            )
        except UnknownLayoutError:
            if not holds_several(path):
                raise
            skipped.append(f"{source.name}: no header that Hazecast knows")
            continue
        if layout := layout_for(table.header, options.layouts):
            table = replace(table, encoding=table.encoding or layout.encoding)
            reader = HistoryReader(table, layout, options, city_zone, stored)
            chunks = reader.chunks()
            try:
                chunks = chain(iter([next(chunks, [])]), chunks)
            except DailyValuesError as error:
                daily = error
                skipped.append(f"{source.name}: daily values, which cannot be stored as hours")
                continue
            yield Content(table, [], chunks, reader.describe)
        else:
            places, columns = read_places(table)
            yield Content(table, places, iter(()), lambda: ("a station list", columns))  # noqa: B023
        recognised = True
    if not recognised:
        raise daily or UnknownLayoutError(f"{path} holds no table that Hazecast knows. It needs {_EXPECTED}.")
