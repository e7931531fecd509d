"""What each scope allows, and what needs no token."""

import pytest

from tests.support.api import client_for
from tests.support.data import NODE, listed


def test_scopes_private_reads_and_revoking(database, city_client, clock, hazecast, monkeypatch):
    monkeypatch.setenv("HAZECAST_PUBLIC_READS", "false")
    clients = {
        scope: client_for(database, clock, hazecast, scope) for scope in (None, "read", "network", "operate")
    }
    statuses = {
        scope: [
            scoped_client.get("/v1/aqi").status_code,
            scoped_client.get("/v1/nodes").status_code,
            scoped_client.post(f"/v1/nodes/{NODE}/placement", json={"station": "east"}).status_code,
        ]
        for scope, scoped_client in clients.items()
    }
    assert list(statuses.values()) == [[401, 401, 401], [200, 403, 403], [200, 200, 403], [200, 200, 200]]
    assert listed(hazecast, "audit")[0]["author"] == "token operate"
    # A reply that the server remembers needs a token too.
    assert clients["read"].get("/v1/aqi", headers={"Authorization": ""}).status_code == 401
    hazecast("token", "revoke", "read")
    assert clients["read"].get("/v1/aqi").status_code == 401


@pytest.mark.parametrize(("host", "status"), [("127.0.0.1", 200), ("0.0.0.0", 401)])
def test_network_details_are_open_only_in_the_loopback_demo(database, clock, monkeypatch, host, status):
    monkeypatch.setenv("HAZECAST_DEMO", "true")
    monkeypatch.setenv("HAZECAST_API_HOST", host)
    demo = client_for(database, clock)
    assert (demo.get("/v1/gateways").status_code, demo.post(f"/v1/nodes/{NODE}/checks").status_code) == (
        status,
        401,
    )
