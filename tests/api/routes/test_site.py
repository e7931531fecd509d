import json

import pytest

from hazecast.errors import HazecastError
from tests.support.api import Clock, client_for
from tests.support.data import at

CLOCK = Clock(at("2026-06-10T12:00"))


@pytest.mark.parametrize(
    ("standard", "tops"), [("cn", [50, 100, 150, 200, 300, None]), ("eu-2024", [1, 2, 3, 4, 5, None])]
)
def test_the_site_lists_the_categories_of_the_standard(database, standard, tops):
    site = client_for(database, CLOCK).get(f"/v1/site?standard={standard}").json()
    assert [category["highest_aqi"] for category in site["categories"]] == tops


def test_a_new_site_has_no_boundary_and_no_served_model(database):
    client = client_for(database, CLOCK)
    site = client.get("/v1/site").json()
    assert (site["has_boundary"], site["served_model"]) == (False, None)
    assert client.get("/v1/boundary").status_code == 404


def test_the_boundary_file_is_served(database, home, monkeypatch):
    outline = {"type": "Polygon", "coordinates": [[[116, 39], [117, 39], [117, 40], [116, 39]]]}
    (home / "city.geojson").write_text(json.dumps(outline))
    monkeypatch.setenv("HAZECAST_BOUNDARY_FILE", "city.geojson")
    assert client_for(database, CLOCK).get("/v1/boundary").json() == outline


@pytest.mark.parametrize("content", ["not JSON", "[]", "{}", None])
def test_a_boundary_file_that_is_bad_or_absent_names_its_setting(database, home, monkeypatch, content):
    if content is not None:
        (home / "city.geojson").write_text(content)
    monkeypatch.setenv("HAZECAST_BOUNDARY_FILE", "city.geojson")
    with pytest.raises(HazecastError, match="Check boundary_file"):
        client_for(database, CLOCK)
