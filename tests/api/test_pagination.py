"""Paging with cursors."""

from datetime import timedelta

from tests.support.api import NOON
from tests.support.data import NODE, deliver, report


def pages(city_client, path, key, between=lambda: None):
    rows, cursor = [], ""
    while cursor is not None:
        page = city_client.get(path + (f"&cursor={cursor}" if cursor else "")).json()
        rows, cursor = rows + page[key], page["next_cursor"]
        between()
    return rows


def test_paging_gives_each_row_once_while_new_ones_arrive(any_database, database, city_client, hazecast):
    def send(seconds, values):
        deliver(
            database,
            [
                report(NOON + timedelta(seconds=seconds), {"pm25": value}, node=node)
                for value in values
                for node in (NODE, "0" * 16)
            ],
        )

    for node in (NODE, "0" * 16):
        hazecast("node", "place", node, "lost", "--since", "2026-01-01")
    send(0, [1, 2, 3])
    rows = pages(city_client, "/v1/stations/lost/readings?limit=4", "readings", lambda: send(4, [4]))
    assert sorted(row["values"]["pm25"] for row in rows) == [1, 1, 2, 2, 3, 3, 4, 4]
    whole = city_client.get("/v1/stations/east/history").json()["periods"]
    assert pages(city_client, "/v1/stations/east/history?limit=7", "periods") == whole
    stations = pages(city_client, "/v1/stations?limit=1", "stations")
    assert [station["id"] for station in stations] == ["east", "lost", "west"]
    assert city_client.get("/v1/stations?cursor=%ff").json()["code"] == "bad_request"
