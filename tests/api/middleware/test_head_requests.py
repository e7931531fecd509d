"""HEAD on the routes that answer GET."""


def test_head_is_answered_as_get_is(city_client):
    head, whole = city_client.head("/v1/aqi"), city_client.get("/v1/aqi")
    assert (head.status_code, head.headers["etag"], head.content) == (200, whole.headers["etag"], b"")
    assert city_client.head("/v1/nodes").status_code == 401
