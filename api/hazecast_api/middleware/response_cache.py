"""ETags, gzip and Cache-Control for every GET, and a memory of the replies that clients poll.

A route that calls `changes_at` says that its reply changes only with the store or with the hour. It is then
served from memory until one of the two does. The store is asked twice a second, with one small query.
"""

import asyncio
import gzip
import hashlib
import re
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime, parsedate_to_datetime
from functools import cached_property

from fastapi import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hazecast.settings.model import Settings
from hazecast.times import HOUR, Clock, hour_start
from hazecast_store.db.engine import Database, Lock, StoreUnavailableError

CHECK_EVERY_S = 0.5
# Older news of the store than this is none, and the request waits for a fresh answer.
MAX_UNCHECKED_S = 2.0
MAX_KEPT_BYTES = 200_000_000
GZIP_FROM_BYTES = 1_000
# When what was due has not come, clients are asked back this soon.
OVERDUE_MAX_AGE_S = 15
_LOCKS: tuple[Lock, ...] = ("network", "hourly", "forecasts", "tokens")

# Passed from a route to the middleware, and not sent.
_RECHECK = b"x-recheck-s"
_Key = tuple[str, bytes, bytes]


def changes_at(response: Response, due: datetime, recheck: timedelta = HOUR * 2) -> None:
    """For a route: the reply may be remembered. Clients need not ask again before `due`, or for `recheck`."""
    response.headers[_RECHECK.decode()] = str(recheck.seconds)
    response.headers["Expires"] = format_datetime(due.astimezone(UTC), usegmt=True)


@dataclass
class _Reply:
    status: int
    headers: list[tuple[bytes, bytes]]
    body: bytes
    due_s: float | None
    recheck_s: int

    @cached_property
    def etag(self) -> bytes:
        return b'"%s"' % hashlib.blake2b(self.body, digest_size=12).hexdigest().encode()

    @cached_property
    def packed(self) -> bytes:
        return gzip.compress(self.body, 5, mtime=0)


class Caching:
    def __init__(self, app: ASGIApp, database: Database, settings: Settings, clock: Clock) -> None:
        self._app, self._database, self._settings, self._clock = app, database, settings, clock
        self._kept: dict[_Key, _Reply] = {}
        self._kept_bytes = 0
        self._making: dict[_Key, asyncio.Event] = {}
        self._revisions: object = None
        self._checked_s = self._valid_until_s = 0.0
        self._checking: asyncio.Task[None] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "GET" or not scope["path"].startswith("/v1/"):
            return await self._app(scope, receive, send)
        asked = dict(scope["headers"])
        key = (
            scope["path"],
            scope["query_string"],
            b"" if self._settings.public_reads else asked.get(b"authorization", b""),
        )
        now = self._clock()
        if now.timestamp() >= self._valid_until_s:
            self._forget()
            self._valid_until_s = self._next_turn(now).timestamp()
        if (unchecked_s := time.monotonic() - self._checked_s) >= CHECK_EVERY_S:
            self._checking = self._checking or asyncio.create_task(self._check_store())
            if unchecked_s >= MAX_UNCHECKED_S:
                await asyncio.shield(self._checking)
        reply = self._kept.get(key) or await self._make(key, scope, receive)
        status, headers, body = reply.status, reply.headers, reply.body
        if status == 200:
            headers = [
                *headers,
                (b"etag", b"W/" + reply.etag),
                (b"cache-control", self._cache_control(reply, now)),
            ]
            if reply.etag in asked.get(b"if-none-match", b""):
                status, body = 304, b""
            elif len(body) >= GZIP_FROM_BYTES and _takes_gzip(asked.get(b"accept-encoding", b"")):
                headers, body = [*headers, (b"content-encoding", b"gzip")], reply.packed
            headers.append((b"vary", b"Accept-Encoding"))
        length = [] if status == 304 else [(b"content-length", b"%d" % len(body))]
        await send({"type": "http.response.start", "status": status, "headers": [*headers, *length]})
        return await send({"type": "http.response.body", "body": body})

    async def _make(self, key: _Key, scope: Scope, receive: Receive) -> _Reply:
        """Clients that ask for the same at the same time share the work, if its reply is one to keep."""
        if other := self._making.get(key):
            await other.wait()
            if kept := self._kept.get(key):
                return kept
        messages: list[Message] = []

        async def collect(message: Message) -> None:
            messages.append(message)

        memory, done = self._kept, self._making.setdefault(key, asyncio.Event())
        try:
            await self._app(scope, receive, collect)
        finally:
            self._making.pop(key, None)
            done.set()
        given = dict(messages[0]["headers"])
        expires, recheck_s = given.pop(b"expires", None), int(given.pop(_RECHECK, 0))
        headers = [each for each in given.items() if each[0] != b"content-length"]
        due_s = parsedate_to_datetime(expires.decode()).timestamp() if expires else None
        reply = _Reply(
            messages[0]["status"],
            headers,
            b"".join(each.get("body", b"") for each in messages[1:]),
            due_s,
            recheck_s,
        )
        if due_s and reply.status == 200 and memory is self._kept and self._revisions is not None:
            self._kept[key], self._kept_bytes = reply, self._kept_bytes + _size(key, reply)
            while self._kept_bytes > MAX_KEPT_BYTES and self._kept:
                oldest = next(iter(self._kept))
                self._kept_bytes -= _size(oldest, self._kept.pop(oldest))
        return reply

    async def _check_store(self) -> None:
        began_s = time.monotonic()
        try:
            counted = await asyncio.to_thread(self._database.revisions)
            revisions: object = [counted.get(lock) for lock in _LOCKS]
        except StoreUnavailableError:  # the routes then answer 503
            revisions = None
        finally:
            self._checking = None
        if revisions != self._revisions:
            self._forget()
        self._revisions, self._checked_s = revisions, began_s

    def _forget(self) -> None:
        self._kept, self._kept_bytes = {}, 0

    def _next_turn(self, now: datetime) -> datetime:
        """An hour ends, or one goes stale."""
        hour = hour_start(now, self._settings.timezone)
        goes_stale = hour + self._settings.stale_after % HOUR + timedelta.resolution
        return goes_stale if goes_stale > now else hour + HOUR

    def _cache_control(self, reply: _Reply, now: datetime) -> bytes:
        if reply.due_s is None:
            return b"private, no-cache"
        left_s = min(int(reply.due_s - now.timestamp()), reply.recheck_s)
        who = b"public" if self._settings.public_reads else b"private"
        return b"%s, max-age=%d" % (who, left_s if left_s > 0 else OVERDUE_MAX_AGE_S)


def _takes_gzip(accepted: bytes) -> bool:
    return b"gzip" in accepted and not re.search(rb"gzip\s*;\s*q=0(?![.\d]*[1-9])", accepted)


def _size(key: _Key, reply: _Reply) -> int:
    """With room for its packed form and its headers."""
    return len(reply.body) * 5 // 4 + len(key[0]) + len(key[1]) + 1_000
