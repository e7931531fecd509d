"""A small city of references and cheap sensors in districts."""

from hazecast.geo.station import Place
from hazecast.times import DAY
from tests.support.data import at, steady, store_hours

NOON = at("2026-06-10T12:00")


def store_stations(
    database, pm25_by_id, *, start=NOON - 2 * DAY, hours=48, role=None, district=None, **options
):
    """Store steady values of PM2.5 at stations that share a role and a district."""
    city = {
        Place(station_id, role=role, district=district): steady(start, hours, {"pm25": pm25})
        for station_id, pm25 in pm25_by_id.items()
    }
    store_hours(database, city, **options)
