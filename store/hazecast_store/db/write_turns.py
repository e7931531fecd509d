"""Taking turns at SQLite's one write lock, so that long work never keeps live reports waiting.

SQLite has no queue: a waiting writer looks now and then whether the lock is free, and never finds it free
beside a job that begins one transaction straight after another. So a writer holds a lock file while it
waits. That shows the others that it is there, and keeps them from overtaking it.
"""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy import Connection, exc

from hazecast_store.db import drivers

_LOOK_EVERY_S = 0.005
# A transaction that may be interrupted looks for waiting writers this often, once it is overdue.
_LOOK_FOR_WAITERS_EVERY_S = 0.05
_INSTRUCTIONS_BETWEEN_LOOKS = 20_000
# The files are empty. Whoever makes one, such as root, must not lock the services' user out of it.
_ANYONE = 0o666


def lock_file(database_path: str, purpose: str) -> BaseFileLock:
    """Return a lock beside a SQLite file. The system releases it when its holder ends, however that is."""
    return FileLock(f"{database_path}.{purpose}.lock", mode=_ANYONE)


class WriteTurns:
    """The two queues for one SQLite file: of ordinary writers, and behind them of background work."""

    def __init__(self, database_path: str) -> None:
        self._path = database_path

    def begin(self, connection: Connection) -> None:
        """Begin a write as soon as the running one has ended."""
        with self._waiting_in("writers"):
            connection.exec_driver_sql("BEGIN IMMEDIATE")

    def begin_in_background(self, connection: Connection) -> None:
        """Begin a write when no ordinary writer is waiting."""
        give_up_at_s = time.monotonic() + drivers.SQLITE_WAIT_S
        with self._waiting_in("background"), _without_waiting(connection):
            while True:
                try:
                    self.begin(connection)
                except exc.OperationalError as error:
                    if not drivers.is_busy(error.orig) or time.monotonic() > give_up_at_s:
                        raise
                    time.sleep(_LOOK_FOR_WAITERS_EVERY_S)
                else:
                    return

    def is_anyone_waiting(self) -> bool:
        """Tell whether another writer of either kind waits for the running transaction to end."""
        return self._has_waiter("writers") or self._has_waiter("background")

    @contextmanager
    def interrupting_after(self, connection: Connection, limit_s: float) -> Iterator[None]:
        """Make SQLite interrupt the block if it has run for `limit_s` and an ordinary writer is waiting."""
        next_look_s = time.monotonic() + limit_s

        def must_stop() -> bool:
            nonlocal next_look_s
            if time.monotonic() < next_look_s:
                return False
            next_look_s = time.monotonic() + _LOOK_FOR_WAITERS_EVERY_S
            return self._has_waiter("writers")

        driver = drivers.sqlite_driver(connection)
        driver.set_progress_handler(must_stop, _INSTRUCTIONS_BETWEEN_LOOKS)
        try:
            yield
        finally:
            driver.set_progress_handler(None, 0)

    @contextmanager
    def _waiting_in(self, queue: str) -> Iterator[None]:
        lock = lock_file(self._path, queue)
        try:
            lock.acquire(timeout=drivers.SQLITE_WAIT_S, poll_interval=_LOOK_EVERY_S)
        except Timeout:
            raise
        except OSError as error:
            raise sqlite3.OperationalError(f"{lock.lock_file}: {error.strerror}") from error
        try:
            yield
        finally:
            lock.release()

    def _has_waiter(self, queue: str) -> bool:
        try:
            with lock_file(self._path, queue).acquire(blocking=False):
                return False
        except Timeout:
            return True


@contextmanager
def _without_waiting(connection: Connection) -> Iterator[None]:
    """Let statements fail at once where SQLite would wait for its lock."""
    driver = drivers.sqlite_driver(connection)
    driver.execute("PRAGMA busy_timeout = 0")
    try:
        yield
    finally:
        driver.execute(f"PRAGMA busy_timeout = {round(drivers.SQLITE_WAIT_S * 1000)}")
