"""Replies as GeoJSON."""

from collections.abc import Sequence

from fastapi import Response
from pydantic_core import to_json

from hazecast.geo.station import Station
from hazecast_api.formats.csv import Row

GEOJSON = "application/geo+json"


def geojson(stations: Sequence[Station], rows: Sequence[Row]) -> Response:
    """A station without coordinates has a null geometry."""
    features = [
        {
            "type": "Feature",
            "id": station.id,
            "geometry": None
            if station.latitude is None
            else {"type": "Point", "coordinates": [station.longitude, station.latitude]},
            "properties": row,
        }
        for station, row in zip(stations, rows, strict=True)
    ]
    return Response(to_json({"type": "FeatureCollection", "features": features}), media_type=GEOJSON)
