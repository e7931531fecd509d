"""The limit on how many requests one client may make in a minute."""

import time
from collections import Counter

from starlette.types import ASGIApp, Receive, Scope, Send

from hazecast_api.errors import problem

_WINDOW_S = 60


class RateLimit:
    """Middleware that counts requests by client address, in each process, and starts afresh each minute."""

    def __init__(self, app: ASGIApp, requests_per_minute: int) -> None:
        self._app = app
        self._limit = requests_per_minute
        self._counts: Counter[str] = Counter()
        self._window_ends_s = 0.0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Pass the request on, or refuse it if its client is over the limit."""
        if scope["type"] != "http" or not scope["path"].startswith("/v1/"):
            await self._app(scope, receive, send)
            return
        now_s = time.monotonic()
        if now_s >= self._window_ends_s:
            self._counts = Counter()
            self._window_ends_s = now_s + _WINDOW_S
        address = scope["client"][0] if scope.get("client") else ""
        self._counts[address] += 1
        if self._counts[address] <= self._limit:
            await self._app(scope, receive, send)
            return
        wait_s = int(self._window_ends_s - now_s) + 1
        detail = f"The limit is {self._limit} requests a minute. GET /v1/aqi gives all stations in one."
        refusal = problem(429, "rate_limited", detail, {"Retry-After": str(wait_s)})
        await refusal(scope, receive, send)
