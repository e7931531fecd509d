"""The one way in for commands and services."""

from hazecast.errors import HazecastError
from hazecast.settings.home_files import SQLITE_FILE
from hazecast.settings.model import Settings
from hazecast.times import hour_start
from hazecast_store.db.engine import Database
from hazecast_store.db.migrate import migrate
from hazecast_store.tables import hourly_values


def database_of(settings: Settings) -> Database:
    """As it is."""
    if settings.database_url:
        return Database(settings.database_url.get_secret_value())
    path = settings.home_file(SQLITE_FILE)
    if not path.exists():
        path.touch(0o600)  # a link key may pass through it
    return Database(path)


def has_database(settings: Settings) -> bool:
    """A gateway or a field laptop has none."""
    return settings.database_url is not None or (settings.home / SQLITE_FILE).exists()


def open_database(settings: Settings) -> Database:
    """Connects, and migrates if need be."""
    database = database_of(settings)
    migrate(database)
    with database.read() as connection:
        newest = hourly_values.newest_start(connection)
    if newest is not None and hour_start(newest, settings.timezone) != newest:
        raise HazecastError(
            f"The stored hours begin at another minute than hours in {settings.timezone} do. "
            "Set timezone back to the city's zone, or use a new database."
        )
    return database
