from tests.support.data import listed


def test_a_station_is_added_changed_and_listed(hazecast):
    assert "No stations yet" in hazecast("station", "list").out
    assert hazecast("station", "add", "roof").out == "Station roof is at an unknown location.\n"
    changed = hazecast("station", "add", "ROOF", "--name", "东四", "--lat", 39.9, "--lon", 116.4)
    assert changed.out == "Station roof is at 39.9, 116.4.\n"
    assert listed(hazecast, "station", "list") == [
        {
            "id": "roof",
            "name": "东四",
            "latitude": 39.9,
            "longitude": 116.4,
            "simulated": False,
            "role": "supplementary",
            "role_is_set": False,
            "district": None,
            "basis": None,
        }
    ]


def test_half_of_the_coordinates_is_refused(hazecast):
    assert "both latitude and longitude" in hazecast("station", "add", "roof", "--lat", 39.9, code=1).err
    assert listed(hazecast, "station", "list") == []


def test_a_station_at_zero_zero_has_no_location(hazecast):
    assert "unknown location" in hazecast("station", "add", "a", "--lat", 0, "--lon", 0).out


def test_a_station_name_is_not_markup(hazecast):
    hazecast("station", "add", "roof", "--name", "[/bold] :smile:", "--lat", "-33.9", "--lon", "18.4")
    assert "[/bold] :smile:" in hazecast("station", "list").out
