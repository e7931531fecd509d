import pytest

from hazecast_cli.runtime.embedded_broker import free_port
from tests.support.dashboard.episode_city import store_episode_city
from tests.support.processes import eventually, get_json


@pytest.fixture
def served_city(home, services, hazecast, monkeypatch):
    """The API on a made-up city with an episode and past forecasts: its URL, its process, and a token."""
    monkeypatch.setenv("HAZECAST_REQUESTS_PER_MINUTE", "1000000")
    store_episode_city(home)
    token, port = (
        hazecast("token", "create", "all", "--scope", "operate,warnings,weather").out.strip(),
        free_port(),
    )
    process = services.start("api", "--port", port)
    eventually(lambda: get_json(port, "/readyz"))
    return f"http://127.0.0.1:{port}", process, token
