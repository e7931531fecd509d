"""Reading a file: recognising each of its tables as measurements or as a station list, and reading it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from hazecast.geo.station import Place
from hazecast.measurements.reading_batch import ReadingBatch
from hazecast_ingest.files.formats.archives import may_hold_several_tables, tables_in
from hazecast_ingest.files.formats.find_header import UnknownHeaderError, open_table
from hazecast_ingest.files.formats.table_source import TableSource
from hazecast_ingest.files.headings.heading import Header
from hazecast_ingest.files.layouts.recognise import recognise_layout
from hazecast_ingest.files.measurement_reader import MeasurementReader
from hazecast_ingest.files.options import ReadOptions
from hazecast_ingest.files.read_report import ReadReport, SkipReason
from hazecast_ingest.files.station_list_reader import is_station_list, read_station_list
from hazecast_ingest.files.timestamps.averaging_period import StoredInterval
from hazecast_ingest.files.timestamps.daily_values import DailyValuesError

_EXPECTED_HEADER = (
    "a column for the time (time, 时间) and one for a quantity (PM2.5, 细颗粒物), "
    "or the columns of a station list (station, latitude, longitude), "
    "or a layout of your own, given with --layout"
)


class TableContent(NamedTuple):
    """What one table holds. A table that was skipped holds nothing, and its report says why.

    The chunks are read as they are asked for. Use them up before you look at the report or go on to the
    next table.
    """

    report: ReadReport
    # The stations of a station list.
    places: Sequence[Place] = ()
    # The batches of a table of measurements, chunk by chunk.
    chunks: Iterable[list[ReadingBatch]] = ()


def read_file(
    path: Path,
    options: ReadOptions,
    city_zone: ZoneInfo,
    stored_interval: StoredInterval = lambda batch, quantity, hour: None,
) -> Iterator[TableContent]:
    """Yield the content of each table in a file.

    Archives and workbooks often come with unrelated or daily tables. Those are skipped, as long as the file
    has one table that can be read.
    """
    has_readable_table = False
    daily_error: DailyValuesError | None = None
    passed_over: list[str] = []
    for source in tables_in(path, passed_over.append):
        try:
            content = _read_table(source, options, city_zone, stored_interval)
            has_readable_table = True
        except UnknownHeaderError:
            if not may_hold_several_tables(path):
                raise
            content = TableContent(ReadReport(source.name, table_skip_reason=SkipReason.UNKNOWN_HEADER))
        except DailyValuesError as error:
            daily_error = error
            content = TableContent(ReadReport(source.name, table_skip_reason=SkipReason.DAILY_VALUES))
        yield content
    for name in passed_over:
        yield TableContent(ReadReport(name, table_skip_reason=SkipReason.OTHER_FORMAT))
    if not has_readable_table:
        raise daily_error or UnknownHeaderError(
            f"{path} holds no table that Hazecast knows. It needs {_EXPECTED_HEADER}."
        )


def _read_table(
    source: TableSource, options: ReadOptions, city_zone: ZoneInfo, stored_interval: StoredInterval
) -> TableContent:
    def is_known_header(header: Header) -> bool:
        return recognise_layout(header, options.layouts) is not None or is_station_list(header)

    table = open_table(source, is_known_header, _EXPECTED_HEADER, options.encoding)
    layout = recognise_layout(table.header, options.layouts)
    if layout is None:
        return TableContent(table.report, places=read_station_list(table))

    table = replace(table, encoding=table.encoding or layout.encoding)
    chunks = MeasurementReader(table, layout, options, city_zone, stored_interval).chunks()
    # The first chunk is read now, so that a daily table is known as one before any of it is stored.
    first_chunk = next(chunks, [])
    # chain keeps its arguments to the end, but an iterator that is used up lets the first chunk be freed.
    return TableContent(table.report, chunks=chain(iter([first_chunk]), chunks))
