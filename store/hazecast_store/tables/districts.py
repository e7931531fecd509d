"""The table of districts. A district is added when a station first names it."""

from collections.abc import Iterable

from sqlalchemy import Connection, insert, select

from hazecast.identifiers import folded
from hazecast_store.db.schema import districts


def keys_by_name(connection: Connection) -> dict[str, int]:
    """Return the key of every district, also of those that no station is in any more."""
    return {row.name: row.key for row in connection.execute(select(districts.c.name, districts.c.key))}


def register(connection: Connection, names: Iterable[str]) -> dict[str, int]:
    """Return the key of each name, adding the districts that are new. Letter case does not count."""
    wanted_names = list(dict.fromkeys(names))
    if not wanted_names:
        return {}
    keys = {folded(name): key for name, key in keys_by_name(connection).items()}
    for name in wanted_names:
        if folded(name) not in keys:
            statement = insert(districts).values(name=name, folded_name=folded(name))
            keys[folded(name)] = connection.execute(statement.returning(districts.c.key)).scalar_one()
    return {name: keys[folded(name)] for name in wanted_names}
