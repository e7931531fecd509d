"""Reading a list of stations with their coordinates."""

from hazecast.errors import HazecastError
from hazecast.places import Place, checked_place
from hazecast_ingest.files.layouts import LATITUDE_KEYS, LONGITUDE_KEYS, STATION_ID_KEYS, STATION_NAME_KEYS
from hazecast_ingest.files.numbers import MISSING, plain, readings_of
from hazecast_ingest.files.table import Table

MAX_STATIONS = 100_000


def read_places(table: Table) -> list[Place]:
    groups = (STATION_ID_KEYS, STATION_NAME_KEYS, LATITUDE_KEYS, LONGITUDE_KEYS)
    positions = [table.position(*keys) for keys in groups]
    if positions[1] == positions[0]:
        positions[1] = None
    places: dict[str, Place] = {}
    for line, cells in table.rows():
        station_id, name, latitude, longitude = ("" if at is None else cells[at] for at in positions)
        try:
            place = checked_place(station_id, name, _degrees(latitude), _degrees(longitude))
        except HazecastError as error:
            raise table.error(line, error) from None
        if places.setdefault(place.id.casefold(), place) != place:
            raise table.error(line, f"{place.id} is listed above with other details. Keep one of the rows.")
        if len(places) > MAX_STATIONS:
            raise table.error(line, f"the list is over the limit of {MAX_STATIONS} stations. Split it.")
    return list(places.values())


def _degrees(cell: str) -> float | None:
    text = plain(cell).removesuffix("°")
    if text in MISSING:
        return None
    if not (meanings := readings_of(text)):
        raise HazecastError(f"{cell[:40]!r} is not a coordinate. Write decimal degrees, such as 39.929.")
    return float(min(meanings.values(), key=abs))  # no coordinate is in the thousands
