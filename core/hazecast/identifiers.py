"""Rules for the names of stations, nodes and gateways, which end up in URLs, topics and CSV files."""

import re
import unicodedata

from hazecast.errors import HazecastError

GATEWAY_ID_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$"
NODE_ADDRESS_PATTERN = r"^[0-9A-Fa-f]{16}$"
MAX_STATION_ID_CHARS = 64
MAX_STATION_NAME_CHARS = 200


def station_id(text: str) -> str:
    """An id starts with a letter or digit, so that no spreadsheet takes it for a formula."""
    name = unicodedata.normalize("NFKC", text).strip()
    if not (name[:1].isalnum() and name.isprintable() and len(name) <= MAX_STATION_ID_CHARS) or "/" in name:
        raise HazecastError(
            f"{text[:80]!r} cannot be a station id. Start it with a letter or digit, leave out '/', "
            f"and keep it within {MAX_STATION_ID_CHARS} characters."
        )
    return name


def folded(station_id: str) -> str:
    """The same for ids that differ only in letter case or in how their characters are encoded."""
    return unicodedata.normalize("NFKC", station_id).casefold()


def station_name(text: str) -> str:
    name = " ".join(text.split())
    if len(name) > MAX_STATION_NAME_CHARS or not name.isprintable():
        raise HazecastError(f"Give a station name of at most {MAX_STATION_NAME_CHARS} printable characters.")
    return name


def node_address(text: str) -> str:
    address = re.sub(r"^0x|[\s:-]", "", text, flags=re.IGNORECASE).upper()
    if not re.match(NODE_ADDRESS_PATTERN, address):
        raise HazecastError(
            f"{text!r} is not a node address. Give the 16 hex digits on the radio's label, "
            "such as 0013A20041AEB54E."
        )
    return address


def printable(text: str, limit_chars: int = 500) -> str:
    """PostgreSQL refuses NUL in text, and terminals obey control characters."""
    return "".join(char if char.isprintable() else "?" for char in text[:limit_chars])
