"""Adding the AQI to a table of independent rows of concentrations."""

import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from hazecast.aqi.standard import AveragingTime, IndexStatus, Inputs, Standard
from hazecast.csv_escape import as_text
from hazecast.errors import HazecastError
from hazecast.i18n.catalog import Language
from hazecast.measurements.quantities import POLLUTANTS, UNITS, Pollutant, is_possible
from hazecast.measurements.units import Conversion, conversion
from hazecast_ingest.files.columns.number_parser import NumberReader, plain
from hazecast_ingest.files.formats.archives import Source
from hazecast_ingest.files.formats.csv_table import Header, open_table

ADDED_COLUMNS = ("aqi", "category", "primary")
NOT_MONITORED = "/"  # as in HJ 633-2026
_PERIODS: tuple[AveragingTime, ...] = ("1h", "8h", "24h", "nowcast")
_KEYS = {f"{pollutant}{suffix}" for pollutant in POLLUTANTS for suffix in ("", *_PERIODS)}


class _Column(NamedTuple):
    pollutant: Pollutant
    period: AveragingTime
    position: int
    convert: Conversion


class AqiTable:
    def __init__(self, source: Source, standard: Standard, *, daily: bool, encoding: str | None) -> None:
        expected = f"a column for at least one of {', '.join(POLLUTANTS)}"
        self._table = open_table(source, _has_pollutant, expected, encoding)
        self._standard, self._daily = standard, daily
        self.columns = list(self._find_columns())
        self.statuses: Counter[IndexStatus] = Counter()

    def rows(self, language: Language) -> Iterator[list[str]]:
        """The header, then each row. A column that the file already has under an added name is renamed."""
        names = [each.text + ("_input" if each.key in ADDED_COLUMNS else "") for each in self._table.headings]
        yield [*map(as_text, names), *ADDED_COLUMNS]
        numbers = NumberReader(self._table, [column.position for column in self.columns])
        for line, cells in self._table.rows(keep_full_rows=True):
            inputs: Inputs = {}
            for pollutant, period, position, convert in self.columns:
                try:
                    number = numbers.read(cells[position])
                except HazecastError as error:
                    raise self._table.error(line, error) from None
                if number is not None and is_possible(pollutant, float(value := convert.apply(number))):
                    inputs.setdefault(pollutant, {})[period] = value
            monitored = {
                each.pollutant for each in self.columns if plain(cells[each.position]) != NOT_MONITORED
            }
            index = self._standard.index(inputs, monitored, daily=self._daily)
            self.statuses[index.status] += 1
            result = [str(index.aqi), index.category.name.translate(language)] if index.category else ["", ""]
            yield [*map(as_text, cells), *result, "+".join(index.primary)]

    def unread(self) -> list[str]:
        """Columns that seem to hold a pollutant but were not used, and lines of prose."""
        used = {column.position for column in self.columns}
        like = re.compile(rf"({'|'.join(POLLUTANTS)})(?![a-z])|pm(25|10)")
        names = [
            each.text
            for at, each in enumerate(self._table.headings)
            if at not in used and like.match(each.key)
        ]
        return [*names, *(f"line {line}" for line in sorted(self._table.skipped)[:10])]

    def _find_columns(self) -> Iterator[_Column]:
        standard, daily = self._standard, self._daily
        for pollutant in standard.pollutants:
            main = standard.main_period(pollutant, daily=daily)
            keys = {period: [pollutant + period, *[pollutant] * (period == main)] for period in _PERIODS}
            found = {
                period: at for period in _PERIODS if (at := self._table.position(*keys[period])) is not None
            }
            if found and not standard.sub_index(pollutant, dict.fromkeys(found, Decimal(500)), daily=daily):
                raise self._table.error(
                    self._table.header_line,
                    f"the {'daily' if daily else 'hourly'} {standard.name} index needs the {main} value of "
                    f"{pollutant}. {'Leave out' if daily else 'Add'} --daily, or rename the column.",
                )
            hours = [None] * 24
            used = (
                standard.daily_means(pollutant, hours, hours)
                if daily
                else standard.hourly_means(pollutant, hours)
            )
            for period in filter(used.__contains__, found):
                unit = self._table.headings[found[period]].unit or UNITS[pollutant]
                yield _Column(pollutant, period, found[period], conversion(pollutant, unit))


def _has_pollutant(header: Header) -> bool:
    return not _KEYS.isdisjoint(header.keys)
