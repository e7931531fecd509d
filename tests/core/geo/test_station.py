import math

import pytest

from hazecast.errors import HazecastError
from hazecast.geo.station import Coordinates, Place, Station, any_simulated, checked_place


def station(latitude=None, longitude=None, *, simulated=False):
    return Station(key=1, id="roof", name="Roof", latitude=latitude, longitude=longitude, simulated=simulated)


def test_a_place_is_tidied():
    assert checked_place(" roof ", " The  roof ", 0, 116.4) == Place("roof", "The roof", 0, 116.4)


def test_coordinates_of_zero_are_unknown():
    assert checked_place("roof", None, 0, 0) == Place("roof")


@pytest.mark.parametrize(
    ("latitude", "longitude", "remedy"),
    [
        (40, None, "Give both"),
        (None, 116, "Give both"),
        (116, 40, "swapped"),
        (math.nan, 116, "not on the globe"),
    ],
)
def test_bad_coordinates_are_refused(latitude, longitude, remedy):
    with pytest.raises(HazecastError, match=remedy):
        checked_place("roof", None, latitude, longitude)


@pytest.mark.parametrize("station_id", ["=1+1", "a/b", "", "a\nb", "x" * 65])
def test_a_station_id_is_safe_in_urls_and_spreadsheets(station_id):
    with pytest.raises(HazecastError, match="cannot be a station id"):
        checked_place(station_id)


def test_a_station_on_the_equator_has_coordinates_and_an_unplaced_one_has_none():
    assert station(0, 32.6).coordinates == Coordinates(0, 32.6)
    assert station().coordinates is None


def test_one_simulated_station_labels_the_whole():
    assert any_simulated([station(), station(simulated=True)])
    assert not any_simulated([station()])
