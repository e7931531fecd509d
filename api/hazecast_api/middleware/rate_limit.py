"""The limits on the rate of requests and on the size of their bodies."""

import time
from collections import Counter

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hazecast_api.errors import problem

MAX_BODY_BYTES = 2_000_000
_MINUTE_S = 60


class RequestLimits:
    """The rate is counted by client address, in each process, and starts afresh each minute."""

    def __init__(self, app: ASGIApp, requests_per_minute: int) -> None:
        self._app, self._allowed = app, requests_per_minute
        self._counts: Counter[str] = Counter()
        self._minute_ends_s = 0.0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not scope["path"].startswith("/v1/"):
            return await self._app(scope, receive, send)
        if (now_s := time.monotonic()) >= self._minute_ends_s:
            self._counts, self._minute_ends_s = Counter(), now_s + _MINUTE_S
        client = scope["client"][0] if scope.get("client") else ""
        self._counts[client] += 1
        if self._counts[client] > self._allowed:
            wait = {"Retry-After": str(int(self._minute_ends_s - now_s) + 1)}
            detail = f"The limit is {self._allowed} requests a minute. GET /v1/aqi gives all stations in one."
            return await problem(429, "rate_limited", detail, wait)(scope, receive, send)
        if scope["method"] == "GET":
            return await self._app(scope, receive, send)
        messages: list[Message] = []
        size_bytes = 0
        while not messages or messages[-1].get("more_body"):
            messages.append(await receive())
            if (size_bytes := size_bytes + len(messages[-1].get("body", b""))) > MAX_BODY_BYTES:
                detail = f"The body is over {MAX_BODY_BYTES} bytes. Send it in parts."
                return await problem(413, "too_large", detail)(scope, receive, send)
        messages.reverse()

        async def replay() -> Message:
            return messages.pop() if messages else await receive()

        return await self._app(scope, replay, send)
