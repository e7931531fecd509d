"""From a file's wall-clock stamps to instants in UTC."""

from collections.abc import Hashable, Sequence
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from hazecast.errors import HazecastError
from hazecast.times import DAY


class Localizer:
    """Remembers the times that come twice when the clocks go back, to tell the second from the first."""

    def __init__(self, zone: ZoneInfo | None, *, standard_time: bool = False) -> None:
        """Without a zone, every stamp needs an offset. `standard_time` is for a clock that never changes."""
        self._zone, self._standard_time = zone, standard_time
        self._seen_once: set[tuple[Hashable, datetime]] = set()

    def instant(self, wall: datetime, series: Hashable) -> datetime:
        if wall.tzinfo is not None:
            return wall.astimezone(UTC)
        if self._zone is None:
            raise HazecastError(
                f"{wall} has no offset, and the file does not say its zone. Add --timezone, such as "
                "--timezone Asia/Shanghai or --timezone UTC."
            )
        if self._standard_time:
            local = wall.replace(tzinfo=self._zone)
            return local.astimezone(UTC) + (local.dst() or timedelta(0))
        early, late = (wall.replace(tzinfo=self._zone, fold=fold).astimezone(UTC) for fold in (0, 1))
        if early > late:
            raise HazecastError(
                f"{wall} does not exist in {self._zone}. Give the file's zone with --timezone, "
                "or its offset if its clock never changes, as with --timezone UTC+1."
            )
        if early < late:
            if (series, wall) in self._seen_once:
                return late
            self._seen_once.add((series, wall))
        return early

    def steady_instants(self, walls: Sequence[datetime]) -> list[datetime] | None:
        """The same for many at once, or None if one has its own offset or is near a change of the clocks."""
        if self._zone is None or any(wall.tzinfo for wall in walls):
            return None
        days = {datetime.fromordinal(day) for day in set(map(datetime.toordinal, walls))}
        if len({self._zone.utcoffset(day + near * DAY) for day in days for near in (-1, 0, 2)}) > 1:
            return None
        first = self.instant(walls[0], None)
        return [first + (wall - walls[0]) for wall in walls]
