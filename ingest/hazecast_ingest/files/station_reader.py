"""Reading a list of stations with their coordinates."""

from hazecast.errors import HazecastError
from hazecast.geo.station import Place, checked_place
from hazecast.identifiers import folded
from hazecast_ingest.files.columns import header_names
from hazecast_ingest.files.columns.number_parser import MISSING, plain, readings_of
from hazecast_ingest.files.formats.csv_table import Header, Table

MAX_STATIONS = 100_000
_ROLES = {
    # Beside a code, "id" is a row number. Lists made for CNEMC's archive have its code under "file_code".
    "id": ("filecode", *header_names.STATION_CODE_KEYS, "code", "id", *header_names.STATION_ID_KEYS),
    "name": header_names.STATION_NAME_KEYS,
    "latitude": header_names.LATITUDE_KEYS,
    "longitude": header_names.LONGITUDE_KEYS,
}
# A table with one of these holds readings. Taking it for a station list would silently drop them.
_READING_KEYS = {
    *header_names.VALUE_KEYS,
    "date",
    "time",
    "datetime",
    "timestamp",
    "时间",
}


def is_station_list(header: Header) -> bool:
    needed = (keys for role, keys in _ROLES.items() if role != "name")
    has_readings = any(key in _READING_KEYS or header_names.quantity_named(key) for key in header.keys)
    return not any(map(header.keys.isdisjoint, needed)) and not has_readings


def read_places(table: Table) -> tuple[list[Place], list[str]]:
    """With how each column was read."""
    positions = [table.position(*keys) for keys in _ROLES.values()]
    if positions[1] == positions[0]:
        positions[1] = None
    places: dict[str, Place] = {}
    for line, cells in table.rows():
        station_id, name, latitude, longitude = ("" if at is None else cells[at] for at in positions)
        if not station_id.strip():
            table.skipped[line] = "no station id"
            continue
        if any(header_names.SUMMARY.fullmatch(text.strip()) for text in (station_id, cells[0])):
            table.skipped[line] = "a summary or a note"
            continue
        try:
            place = checked_place(station_id, name, read_degrees(latitude), read_degrees(longitude))
        except HazecastError as error:
            raise table.error(line, error) from None
        if places.setdefault(folded(place.id), place) != place:
            raise table.error(line, f"{place.id} is listed above with other details. Keep one of the rows.")
        if len(places) > MAX_STATIONS:
            raise table.error(line, f"the list is over the limit of {MAX_STATIONS} stations. Split it.")
    read = zip(positions, _ROLES, strict=True)
    return list(places.values()), [
        f"{table.headings[at].text} as the {role}" for at, role in read if at is not None
    ]


def read_degrees(cell: str) -> float | None:
    text = plain(cell).removesuffix("°")
    if text in MISSING:
        return None
    if not (meanings := readings_of(text)):
        raise HazecastError(f"{cell[:40]!r} is not a coordinate. Write decimal degrees, such as 39.929.")
    return float(min(meanings.values(), key=abs))  # no coordinate is in the thousands
