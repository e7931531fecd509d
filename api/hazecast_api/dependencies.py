"""The parameters that routes share, and the transactions that they run in."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import Depends, Path, Query, Request

from hazecast.aqi import StandardChoice
from hazecast.geo.station import Station
from hazecast.i18n.catalog import Language
from hazecast.times import parse_time
from hazecast_api.context import Context
from hazecast_api.request_queues import ConnectionSlot
from hazecast_store.db.engine import Lock
from hazecast_store.services import areas, stations
from hazecast_store.services.areas import Area
from hazecast_store.services.context import Actor

Time = Annotated[
    str | None,
    Query(
        max_length=40,
        description="ISO 8601. Without an offset it is the city's time.",
        examples=["2026-03-01T08:00+08:00"],
    ),
]
# The media types that a route can answer in besides JSON, for the OpenAPI schema.
ALSO_CSV: dict[int | str, dict[str, Any]] = {200: {"content": {"text/csv": {}}}}
ALSO_CSV_AND_GEOJSON: dict[int | str, dict[str, Any]] = {
    200: {"content": {"text/csv": {}, "application/geo+json": {}}}
}
# An unescaped + in a query string arrives as a space, as in "08:00 08:00".
_SPACE_BEFORE_OFFSET = re.compile(r"(?<=:\d\d)(\.\d+)? (?=\d\d:?\d\d$)")


def read_context(
    request: Request,
    client: ConnectionSlot,
    standard: Annotated[
        StandardChoice | None, Query(description="`cn` is the edition in force at the time.")
    ] = None,
    lang: Annotated[
        Language, Query(description="The language of texts such as `category` and `advice`.")
    ] = "en",
) -> Iterator[Context]:
    """Open one consistent read of the store, under the requested standard and language.

    If the client leaves, the route ends at its next statement.
    """
    state = request.app.state
    with state.database.read(before_statement=client.stop_if_gone) as connection:
        yield Context(connection, state.settings, state.clock(), standard or state.settings.standard, lang)


RequestContext = Annotated[Context, Depends(read_context, scope="function")]


@contextmanager
def write_context(request: Request, actor: Actor, lock: Lock | None = None) -> Iterator[Context]:
    """Open one transaction for a route that writes. It is committed before the reply is sent."""
    state = request.app.state
    with state.database.write(lock=lock) as connection:
        yield Context(connection, state.settings, actor.now, state.settings.standard)


def _station(station_id: Annotated[str, Path(examples=["centre"])], context: RequestContext) -> Station:
    return stations.get(context.connection, station_id)


OneStation = Annotated[Station, Depends(_station)]

AreaName = Annotated[str | None, Query(description="A district. By default the city.")]


def _area(context: RequestContext, area: AreaName = None) -> Area:
    return areas.get(context.connection, area)


OneArea = Annotated[Area, Depends(_area)]
Include = Annotated[
    Literal["outside"] | None, Query(description="`outside` adds the stations beyond the city.")
]


def parse_query_time(text: str, context: Context) -> datetime:
    """Parse a time from a query string. Without an offset it is the city's time."""
    return parse_time(_SPACE_BEFORE_OFFSET.sub(r"\1+", text), context.settings.timezone)
