"""Who may call a route."""

from collections.abc import AsyncIterator, Callable
from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from hazecast.permissions import Scope
from hazecast.settings.model import LOOPBACK_HOSTS, Settings
from hazecast_api.errors import ProblemError
from hazecast_store.services.context import Actor
from hazecast_store.tables import tokens

_ALSO_GRANTED_BY: dict[Scope, tuple[Scope, ...]] = {
    "read": ("network", "operate", "warnings", "weather"),
    "network": ("operate",),
}
_Credentials = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


async def _turn(request: Request) -> AsyncIterator[None]:
    """Requests wait here. Waiting for a connection on a thread would starve those that hold one."""
    async with request.app.state.turns:
        yield


ConnectionSlot = Annotated[None, Depends(_turn, scope="function")]


def _holder(request: Request, credentials: _Credentials) -> tokens.Holder | None:
    if credentials is None:
        return None
    with request.app.state.database.read() as connection:
        return tokens.holder(connection, credentials.credentials)


def _grants(holder: tokens.Holder | None, scope: Scope) -> bool:
    return holder is not None and not {scope, *_ALSO_GRANTED_BY.get(scope, ())}.isdisjoint(holder.scopes)


def _is_open(settings: Settings, scope: Scope) -> bool:
    """For reading."""
    return (scope == "read" and settings.public_reads) or (
        settings.demo and settings.api_host in LOOPBACK_HOSTS
    )


def readable_scopes(request: Request, credentials: _Credentials, _: ConnectionSlot) -> list[Scope]:
    holder, settings = _holder(request, credentials), request.app.state.settings
    scopes: tuple[Scope, ...] = ("read", "network", "warnings")
    return [scope for scope in scopes if _is_open(settings, scope) or _grants(holder, scope)]


def needs(scope: Scope) -> Callable[..., Actor]:
    def check(request: Request, credentials: _Credentials, _: ConnectionSlot) -> Actor:
        state = request.app.state
        if request.method == "GET" and _is_open(state.settings, scope):
            return Actor("anyone", state.clock())
        remedy = f"a token from `hazecast token create NAME --scope {scope}`"
        if (holder := _holder(request, credentials)) is None:
            raise ProblemError(401, "unauthorized", f"Send 'Authorization: Bearer TOKEN', with {remedy}.")
        if not _grants(holder, scope):
            raise ProblemError(403, "forbidden", f"This token lacks the scope {scope}. Use {remedy}.")
        return Actor(f"token {holder.name}", state.clock())

    return check


READ, NETWORK = Depends(needs("read")), Depends(needs("network"))
Operator = Annotated[Actor, Depends(needs("operate"))]
Officer = Annotated[Actor, Depends(needs("warnings"))]
