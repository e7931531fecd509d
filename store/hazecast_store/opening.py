"""The one way in for commands and services."""

from hazecast.errors import HazecastError
from hazecast.settings import Settings
from hazecast.times import hour_start
from hazecast_store import hourly
from hazecast_store.database import Database
from hazecast_store.migrate import migrate


def open_database(settings: Settings) -> Database:
    """Connects, and migrates if need be."""
    url = settings.database_url
    database = Database(url.get_secret_value() if url else settings.home_file("hazecast.db"))
    migrate(database)
    with database.read() as connection:
        newest = hourly.newest_start(connection)
    if newest is not None and hour_start(newest, settings.timezone) != newest:
        raise HazecastError(
            f"The stored hours begin at another minute than hours in {settings.timezone} do. "
            "Set timezone back to the city's zone, or use a new database."
        )
    return database
