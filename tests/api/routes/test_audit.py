from hazecast_store.tables import audit_log
from tests.support.api import Clock, client_for
from tests.support.data import at, listed

NOW = at("2026-06-01T10:00")


def test_the_log_is_read_in_pages_that_a_new_entry_does_not_shift(any_database, database, hazecast):
    api = client_for(database, Clock(NOW), hazecast, "network")
    for name in "abc":
        hazecast("token", "create", name)
    first = api.get("/v1/audit?limit=2").json()
    hazecast("token", "create", "late")
    second = api.get("/v1/audit", params={"limit": 2, "cursor": first["next_cursor"]}).json()
    names = [entry["action"].split()[3] for entry in first["entries"] + second["entries"]]
    assert names == ["c", "b", "a", "network"]
    assert second["next_cursor"] is None


def test_a_dismissed_proposal_shows_in_the_command_but_not_to_the_scope_network(database, hazecast):
    api = client_for(database, Clock(NOW), hazecast, "network")
    with database.write() as connection:
        audit_log.record(connection, "token officer", f"{audit_log.DISMISSAL} 1 (red)", NOW)
    assert listed(hazecast, "audit")[0]["author"] == "token officer"
    assert "officer" not in api.get("/v1/audit").text
