import numpy as np
import pytest

from hazecast_forecaster.features.neighbours import NEIGHBOUR_COUNT, find_neighbours


def neighbours_of(coordinates, is_active=True, is_trusted=True):
    count = len(coordinates)
    return find_neighbours(
        np.array(coordinates, float), np.full(count, is_active), np.full(count, is_trusted)
    )


def test_an_untrusted_station_has_any_neighbour_and_is_only_its_peers():
    coordinates = [(40, 116), (40, 116.01), (40, 116.03), (40, 116.2)]
    neighbours = neighbours_of(coordinates, is_trusted=[True, False, False, True])
    assert neighbours.station[:, :3].tolist() == [[3, 0, 0], [0, 2, 3], [1, 0, 3], [0, 3, 3]]


def test_stations_at_one_point_are_each_other_s_nearest_neighbour():
    neighbours = neighbours_of([(40, 116), (40, 116), (40.1, 116)])
    assert neighbours.station[:2, :2].tolist() == [[1, 2], [0, 2]]
    assert neighbours.distance_km[0, :2] == pytest.approx([0, 11.12])
    assert neighbours.direction[0, :2] == pytest.approx(np.array([(0, 0), (0, 1)]))


def test_no_station_of_a_crowd_at_one_point_is_its_own_neighbour():
    count = NEIGHBOUR_COUNT + 4
    neighbours = neighbours_of([(40, 116)] * count)
    assert (neighbours.station != np.arange(count)[:, None]).all()


def test_a_silent_station_and_one_without_coordinates_are_nobody_s_neighbour():
    coordinates = [(40, 116), (40, 116.01), (np.nan, np.nan), (40, 116.2)]
    neighbours = neighbours_of(coordinates, is_active=[True, False, True, True])
    assert np.isfinite(neighbours.distance_km).sum(axis=1).tolist() == [1, 0, 0, 1]
    assert neighbours.station[0, 0] == 3
