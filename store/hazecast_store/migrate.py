"""Bringing a fresh or older database up to date."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from hazecast.errors import HazecastError
from hazecast_store.database import Database


def migrate(database: Database) -> None:
    config = Config()
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    scripts = ScriptDirectory.from_config(config)
    with database.read() as connection:
        current = MigrationContext.configure(connection).get_current_revision()
    if current == scripts.get_current_head():
        return
    if current is not None and current not in {script.revision for script in scripts.walk_revisions()}:
        raise HazecastError(
            f"The database at {database} has schema {current}, which this release does not know. "
            "Upgrade Hazecast."
        )
    with database.write(lock="migrate") as connection:  # Alembic reads the revision again under the lock
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
