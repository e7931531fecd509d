"""Reading a list of stations with their names and coordinates."""

from hazecast.geo.station import Place, checked_place
from hazecast.identifiers import folded
from hazecast_ingest.files.columns.number_parser import parse_coordinate
from hazecast_ingest.files.formats.csv_table import Table
from hazecast_ingest.files.formats.summary_rows import SUMMARY_WORD
from hazecast_ingest.files.headings import header_names
from hazecast_ingest.files.headings.heading import Header
from hazecast_ingest.files.read_report import SkipReason

MAX_STATIONS = 100_000

# Lists made for CNEMC's archive have the code under "file_code". Beside a code, "id" is a row number.
_ID_KEYS = ("filecode", *header_names.STATION_CODE_KEYS, "code", "id", *header_names.STATION_ID_KEYS)
_NAME_KEYS = ("name", *header_names.STATION_NAME_KEYS)
# A table with one of these columns holds readings. Taking it for a station list would drop them silently.
_READING_KEYS = (*header_names.VALUE_KEYS, "date", "time", "datetime", "timestamp", "时间")


def is_station_list(header: Header) -> bool:
    """Tell whether a header has an id and coordinates, and nothing that speaks of readings."""
    has_readings = header.has_any(_READING_KEYS) or any(map(header_names.quantity_named, header.keys))
    return (
        not has_readings
        and header.has_any(_ID_KEYS)
        and header.has_any(header_names.LATITUDE_KEYS)
        and header.has_any(header_names.LONGITUDE_KEYS)
    )


def read_station_list(table: Table) -> list[Place]:
    """Read a table that `is_station_list` has accepted. A station may come twice with the same details."""
    position_by_role = _find_columns(table)
    place_by_id: dict[str, Place] = {}
    for line, cells in table.rows():
        cell_by_role = {role: cells[position] for role, position in position_by_role.items()}
        if reason := _reason_to_skip(cell_by_role["id"], first_cell=cells[0]):
            table.report.skip_line(line, reason)
            continue
        with table.errors_at(line):
            latitude = parse_coordinate(cell_by_role["latitude"])
            longitude = parse_coordinate(cell_by_role["longitude"])
            place = checked_place(cell_by_role["id"], cell_by_role.get("name"), latitude, longitude)
        if place_by_id.setdefault(folded(place.id), place) != place:
            raise table.error(line, f"{place.id} is listed above with other details. Keep one of the rows.")
        if len(place_by_id) > MAX_STATIONS:
            raise table.error(line, f"the list is over the limit of {MAX_STATIONS} stations. Split it.")
    return list(place_by_id.values())


def _find_columns(table: Table) -> dict[str, int]:
    """Return the position of the id, the name, the latitude and the longitude. The name may be absent."""
    keys_by_role = {
        "id": _ID_KEYS,
        "name": _NAME_KEYS,
        "latitude": header_names.LATITUDE_KEYS,
        "longitude": header_names.LONGITUDE_KEYS,
    }
    position_by_role: dict[str, int] = {}
    for role, keys in keys_by_role.items():
        position = table.find_column(*keys)
        # A column such as "station" is the id if there is no other, and is then not the name too.
        if position is not None and position not in position_by_role.values():
            position_by_role[role] = position
            table.report.note_column(table.headings[position].text, f"the {role}")
    return position_by_role


def _reason_to_skip(station_id: str, first_cell: str) -> SkipReason | None:
    if not station_id.strip():
        return SkipReason.NO_STATION_ID
    if SUMMARY_WORD.fullmatch(station_id.strip()) or SUMMARY_WORD.fullmatch(first_cell.strip()):
        return SkipReason.SUMMARY
    return None
