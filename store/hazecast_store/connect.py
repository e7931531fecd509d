"""Opening the database that the settings name. Commands and services all begin here."""

from hazecast.atomic_write import OWNER_ONLY
from hazecast.errors import HazecastError
from hazecast.settings.definitions import Settings
from hazecast.settings.home_files import SQLITE_FILE
from hazecast.times import hour_start
from hazecast_store.db.engine import Database
from hazecast_store.db.migrate import migrate
from hazecast_store.tables import hourly_values


def open_database(settings: Settings) -> Database:
    """Connect to the configured database, and migrate it if it is new or of an older release."""
    database = open_unmigrated(settings)
    migrate(database)
    _check_time_zone(database, settings)
    return database


def open_unmigrated(settings: Settings) -> Database:
    """Connect to the configured database without migrating it."""
    if settings.database_url:
        return Database(settings.database_url.get_secret_value())
    path = settings.home_file(SQLITE_FILE)
    if not path.exists():
        # A radio's link key passes through the database on its way to a gateway.
        path.touch(OWNER_ONLY)
    return Database(path)


def has_database(settings: Settings) -> bool:
    """Tell whether this machine has a database. A gateway or a field laptop has none."""
    return settings.database_url is not None or (settings.home / SQLITE_FILE).exists()


def _check_time_zone(database: Database, settings: Settings) -> None:
    """Refuse a time zone whose hours would overlap the stored ones, as India's do with China's."""
    with database.read() as connection:
        newest = hourly_values.newest_start(connection)
    if newest is None or hour_start(newest, settings.timezone) == newest:
        return
    # Where clocks shift by half an hour, hours were once stored by the clock. The upgrade derives them again.
    if newest.astimezone(settings.timezone).minute != 0:
        raise HazecastError(
            f"The stored hours begin at another minute than hours in {settings.timezone} do. "
            "Set timezone back to the city's zone, or use a new database."
        )
