"""The page that documents the API."""

import re


def test_the_docs_page_needs_no_other_host(get):
    links = re.findall(r'(?:src|href)="([^"]+)"', get("/docs"))
    assert [link for link in links if not link.startswith("static/")] == ["data:,"]
    assert all(get(f"/{link}") for link in links if link.startswith("static/"))
    assert "/v1/stations/{station_id}/forecast" in get("/openapi.json")["paths"]
