"""A made-up city in which every page of the dashboard has something to show."""

from contextlib import closing

from hazecast.geo.station import Place
from hazecast.settings.definitions import Settings
from hazecast.times import DAY, HOUR, hour_start, utc_now
from hazecast_forecaster.evaluation.verification import verify_due
from hazecast_forecaster.inference.issue_forecasts import Issuer
from hazecast_forecaster.inference.propose_warnings import propose
from hazecast_simulator.data.synthetic_city import made_up_city
from hazecast_store.connect import open_database
from tests.support.api import HOSTILE_NAME
from tests.support.data import BEIJING, store_hours


def store_episode_city(home):
    """Store twelve days that end in heavy pollution, with scored forecasts and a proposed warning.

    The station `evil` has a name that looks like markup, and `village` has been silent for eight hours.
    """
    now, settings = utc_now(), Settings(home=home)
    hour = hour_start(now, BEIJING)
    city = made_up_city(hour - 12 * DAY, hour, BEIJING)
    for hours in city.values():
        for start in (hour - back * HOUR for back in range(1, 6)):
            hours[start] |= {"pm25": 200, "pm10": 260}
    [first, *_, last] = city
    city[Place("evil", HOSTILE_NAME, first.latitude + 0.02, first.longitude - 0.03)] = city[first]
    city[last] = dict(list(city[last].items())[:-8])
    with closing(open_database(settings)) as database:
        store_hours(database, city, simulated=True)
        for back in (4 * DAY, 2 * DAY, 0 * DAY):
            Issuer(database, settings, lambda back=back: now - back).issue_due()
        verify_due(database, BEIJING, now)
        propose(database, settings, now)
