from contextlib import closing

import pytest

from hazecast.geo.station import Place
from hazecast.settings.model import Settings
from hazecast.times import DAY, HOUR, hour_start, utc_now
from hazecast_cli.runtime.embedded_broker import free_port
from hazecast_forecaster.evaluation.verification import verify_due
from hazecast_forecaster.inference.issue import Issuer
from hazecast_forecaster.inference.propose_warnings import propose
from hazecast_simulator.data.synthetic_city import made_up_city
from hazecast_store.connect import open_database
from tests.support.api import HOSTILE_NAME
from tests.support.data import BEIJING, store_hours
from tests.support.processes import eventually, get_json


@pytest.fixture
def served_city(home, services, hazecast, monkeypatch):
    """The API on a made-up city with an episode and past forecasts: its URL, its process, and a token."""
    monkeypatch.setenv("HAZECAST_REQUESTS_PER_MINUTE", "1000000")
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
    token, port = (
        hazecast("token", "create", "all", "--scope", "operate,warnings,weather").out.strip(),
        free_port(),
    )
    process = services.start("api", "--port", port)
    eventually(lambda: get_json(port, "/readyz"))
    return f"http://127.0.0.1:{port}", process, token
