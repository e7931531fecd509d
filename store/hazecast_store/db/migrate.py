"""Bringing a fresh or older database up to date."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from hazecast.errors import HazecastError
from hazecast_store.db.engine import Connection, Database


def migrate(database: Database) -> None:
    with database.read() as connection:
        current = revision_of(connection)
    if current != require_known(current, f"The database at {database}"):
        with database.write(lock="migrate") as connection:  # Alembic reads the revision again under the lock
            upgrade(connection, "head")


def revision_of(connection: Connection) -> str | None:
    return MigrationContext.configure(connection).get_current_revision()


def require_known(revision: str | None, of_what: str) -> str | None:
    """Returns the newest revision."""
    scripts = ScriptDirectory.from_config(_config())
    if revision is not None and revision not in {script.revision for script in scripts.walk_revisions()}:
        raise HazecastError(
            f"{of_what} has schema {revision}, which this release does not know. Upgrade Hazecast."
        )
    return scripts.get_current_head()


def reshape_empty(connection: Connection, revision: str) -> None:
    """Give an empty database the schema of one revision, whether its own is older or newer.

    A backup is loaded at the schema that it was made at. The caller holds the "migrate" lock.
    """
    config = _config()
    config.attributes["connection"] = connection
    if (revision_of(connection) or "") > revision:
        command.downgrade(config, revision)
    else:
        command.upgrade(config, revision)


def upgrade(connection: Connection, revision: str) -> None:
    """The caller holds the "migrate" lock."""
    config = _config()
    config.attributes["connection"] = connection
    command.upgrade(config, revision)


def _config() -> Config:
    config = Config()
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    return config
