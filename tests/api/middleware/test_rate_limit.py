"""The limits on requests and their bodies, also as a page of another origin meets them."""

from tests.support.api import client_for


def test_limits_and_cors(database, clock, monkeypatch):
    monkeypatch.setenv("HAZECAST_REQUESTS_PER_MINUTE", "3")
    monkeypatch.setenv("HAZECAST_CORS_ORIGINS", "https://city.example")
    client = client_for(database, clock)
    assert client.post("/v1/weather", content=b" " * 2_000_001).json()["code"] == "too_large"
    replies = [
        client.get("/v1/aqi", headers={"Origin": f"https://{name}.example"})
        for name in ("city", "other", "city")
    ]
    assert [(reply.status_code, "access-control-allow-origin" in reply.headers) for reply in replies] == [
        (200, True),
        (200, False),
        (429, True),
    ]
    assert (replies[2].json()["code"], int(replies[2].headers["retry-after"]) <= 61) == ("rate_limited", True)
