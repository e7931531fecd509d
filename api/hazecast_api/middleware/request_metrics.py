"""Counting the requests of this process, and the time that they take, for Prometheus."""

import time
from functools import cache

from prometheus_client import Counter
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_REQUESTS = Counter("hazecast_api_requests", "Requests answered.", ["status"])
_SECONDS = Counter("hazecast_api_request_seconds", "Time until the reply began.")


@cache
def _requests_with(status: int) -> Counter:
    """Look up a label once, since doing so takes a lock."""
    return _REQUESTS.labels(status)


class RequestMetrics:
    """Middleware that counts each reply by its status."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Pass the request on, and count its reply."""
        began_s = time.perf_counter()

        async def count_and_send(message: Message) -> None:
            if status := message.get("status"):
                _requests_with(status).inc()
                _SECONDS.inc(time.perf_counter() - began_s)
            await send(message)

        try:
            await self._app(scope, receive, count_and_send)
        except Exception:
            # The reply of 500 is sent further out, where this middleware does not see it.
            _requests_with(500).inc()
            raise
