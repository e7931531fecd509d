"""Replies about stations as GeoJSON, for maps."""

from collections.abc import Sequence

from fastapi import Response
from pydantic_core import to_json

from hazecast.geo.station import Station
from hazecast_api.formats.csv import Row

GEOJSON = "application/geo+json"


def geojson(stations: Sequence[Station], rows: Sequence[Row]) -> Response:
    """Return one feature for each station, with the station's row of the CSV form as its properties."""
    features = [
        {"type": "Feature", "id": station.id, "geometry": _geometry(station), "properties": row}
        for station, row in zip(stations, rows, strict=True)
    ]
    return Response(to_json({"type": "FeatureCollection", "features": features}), media_type=GEOJSON)


def _geometry(station: Station) -> dict[str, object] | None:
    """Return a point, or None for a station without coordinates. GeoJSON puts the longitude first."""
    if station.coordinates is None:
        return None
    return {"type": "Point", "coordinates": [station.longitude, station.latitude]}
