"""Counts the requests of this process, and the time that they take, for Prometheus."""

import time

from prometheus_client import Counter
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_REQUESTS = Counter("hazecast_api_requests", "Requests answered.", ["status"])
_SECONDS = Counter("hazecast_api_request_seconds", "Time until the reply began.")


class Counting:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._by_status: dict[int, Counter] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began_s = time.perf_counter()

        async def count(message: Message) -> None:
            if status := message.get("status"):
                (
                    self._by_status.get(status)
                    or self._by_status.setdefault(status, _REQUESTS.labels(status))
                ).inc()
                _SECONDS.inc(time.perf_counter() - began_s)
            await send(message)

        try:
            await self._app(scope, receive, count)
        except Exception:  # it is answered with 500 further out, where this would not see it
            _REQUESTS.labels(500).inc()
            raise
