"""The mark of a restored copy from which nothing is sent."""

from datetime import datetime

from sqlalchemy import Connection, delete, func, insert, select

from hazecast_store.db.schema import sending_holds


def put(connection: Connection, restored_at: datetime) -> None:
    """Set the mark, in place of any that came with the backup."""
    remove(connection)
    connection.execute(insert(sending_holds).values(restored_at=restored_at))


def restored_at(connection: Connection) -> datetime | None:
    """Return when the copy was restored, or None if there is no mark."""
    moment: datetime | None = connection.scalar(select(func.max(sending_holds.c.restored_at)))
    return moment


def remove(connection: Connection) -> bool:
    """Remove the mark, and return whether there was one."""
    return connection.execute(delete(sending_holds)).rowcount > 0
