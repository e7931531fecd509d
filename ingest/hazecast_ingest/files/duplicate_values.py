"""Comparing a batch with what is stored for the same times, to tell repeats, corrections and conflicts.

- A value that the same file has given before is a repeat, and is dropped.
- Another value from the same file is a conflict. Both are stored, and the hour is flagged.
- A value from an earlier import is stored again, so that undoing that import leaves this one whole. It counts
  as corrected if it differs.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from hazecast.measurements.flags import NO_FLAGS, Flag, Flags
from hazecast.measurements.quantities import Quantity, Values
from hazecast.measurements.reading_batch import ReadingBatch
from hazecast_ingest.files.import_outcome import ImportOutcome
from hazecast_ingest.hourly.import_precedence import resolve_superseded
from hazecast_store.tables.imports import entry_for, import_of
from hazecast_store.tables.readings import StoredReading


class _FileRow(NamedTuple):
    """A row that the file which is being imported has given."""

    values: Values
    flags: Flags


class DuplicateFilter:
    """Compares one batch with the readings that its node has at the batch's times."""

    def __init__(self, batch: ReadingBatch, stored: Sequence[StoredReading], import_key: int) -> None:
        self._batch = batch
        self._import_key = import_key
        self._row_count_by_start = Counter(batch.starts)

        self._file_rows_by_start: dict[datetime, list[_FileRow]] = defaultdict(list)
        of_earlier_imports = []
        for reading in stored:
            if import_of(reading.entry) == import_key:
                self._file_rows_by_start[reading.observed_at].append(_FileRow(reading.values, reading.flags))
            else:
                of_earlier_imports.append(reading)
        self._earlier_by_period = resolve_superseded(of_earlier_imports)
        self._values_in_conflicts = self._find_values_in_conflicts(stored)

    def rows_to_store(self, outcome: ImportOutcome) -> tuple[ReadingBatch, list[int]]:
        """Return the rows that are not mere repeats, and the entry of each. They are counted in `outcome`."""
        batch = self._batch
        flags_by_row = batch.flags or [NO_FLAGS] * len(batch.lines)
        keep = []
        entries = []
        for line, (start, values), flags in zip(batch.lines, batch.rows(), flags_by_row, strict=True):
            rows_before = self._file_rows_by_start[start]
            unrepeated = _without_repeats(values, rows_before)
            keep.append(bool(unrepeated))
            if not unrepeated:
                continue
            if _contradicts(unrepeated, flags, rows_before):
                outcome.conflict_lines.append(line)
            entries.append(entry_for(self._import_key, repetition=len(rows_before)))
            rows_before.append(_FileRow(values, flags))
            self._count(start, unrepeated, flags, outcome)
        return batch.where(keep), entries

    def _count(self, start: datetime, values: Values, flags: Flags, outcome: ImportOutcome) -> None:
        earlier = self._earlier_by_period.get((start, self._batch.interval_s))
        for quantity, value in values.items():
            if earlier is None or quantity not in earlier.values:
                outcome.counts.new += 1
            elif self._changes_nothing(earlier, quantity, value, flags.get(quantity)):
                outcome.counts.already_stored += 1
            else:
                outcome.counts.corrected += 1

    def _changes_nothing(
        self, earlier: StoredReading, quantity: Quantity, value: float, flag: Flag | None
    ) -> bool:
        if earlier.values[quantity] == value and earlier.flags.get(quantity) == flag:
            return True
        # A sentinel stands for an empty cell, which replaces nothing.
        if flag == "sentinel":
            return True
        # A file that repeats a conflict changes nothing, but one that gives just one of its values ends it.
        start = earlier.observed_at
        return (start, quantity, value) in self._values_in_conflicts and self._row_count_by_start[start] > 1

    def _find_values_in_conflicts(
        self, stored: Sequence[StoredReading]
    ) -> set[tuple[datetime, Quantity, float]]:
        """Return the stored values at the times of conflicts, of which resolving leaves only the mean."""
        conflict_times = {
            reading.observed_at
            for reading in self._earlier_by_period.values()
            if "conflict" in reading.flags.values()
        }
        values = set()
        for reading in stored:
            if reading.observed_at in conflict_times:
                for quantity, value in reading.values.items():
                    values.add((reading.observed_at, quantity, value))
        return values


def _without_repeats(values: Values, rows_before: Sequence[_FileRow]) -> Values:
    """Return the values that none of the file's earlier rows for that time has."""
    for row in rows_before:
        values = {quantity: value for quantity, value in values.items() if row.values.get(quantity) != value}
    return values


def _contradicts(unrepeated: Values, flags: Flags, rows_before: Sequence[_FileRow]) -> bool:
    """Tell whether an earlier row has another value of one of these quantities, with neither flagged."""
    for row in rows_before:
        for quantity in unrepeated:
            if quantity in row.values and quantity not in flags and quantity not in row.flags:
                return True
    return False
