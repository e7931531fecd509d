import pytest

from hazecast.errors import HazecastError
from hazecast.geo.station import Place
from hazecast_store.services import station_changes, stations
from hazecast_store.services.context import Actor
from hazecast_store.services.station_changes import StationChange
from hazecast_store.tables import audit_log
from tests.support.data import at

ENGINEER = Actor("an engineer", at("2026-06-01"))


@pytest.fixture
def connection(any_database, database):
    with database.write("network") as opened:
        yield opened


def audited(connection):
    return [(entry.author, entry.action) for entry in audit_log.newest(connection, 10)]


def test_adding_a_station_is_audited(connection):
    station_changes.add_or_change(connection, StationChange("Roof", latitude=39.9, longitude=116.4), ENGINEER)
    assert audited(connection) == [("an engineer", "saved the station Roof at 39.9, 116.4")]


def test_a_refused_station_leaves_nothing_behind(connection):
    with pytest.raises(HazecastError, match="swapped"):
        station_changes.add_or_change(
            connection, StationChange("roof", latitude=116.4, longitude=39.9), ENGINEER
        )
    assert stations.list_all(connection) == []
    assert audited(connection) == []


def test_a_change_keeps_the_ids_spelling_and_what_it_does_not_give(connection):
    station_changes.add_or_change(connection, StationChange("Roof", latitude=39.9, longitude=116.4), ENGINEER)
    station, _ = station_changes.add_or_change(connection, StationChange("ROOF", name="The roof"), ENGINEER)
    assert (station.id, station.name, station.coordinates) == ("Roof", "The roof", (39.9, 116.4))
    assert stations.list_all(connection) == [station]


def test_places_of_one_station_are_merged_and_saving_them_again_changes_nothing(connection):
    places = [Place("a", name="Park"), Place("A", latitude=40, longitude=116)]
    saved = stations.save_all(connection, places)
    [station] = set(saved.stations.values())
    assert (station.id, station.name, station.coordinates, saved.changed) == ("a", "Park", (40, 116), True)
    assert not stations.save_all(connection, places).changed


@pytest.mark.parametrize(("typed", "message"), [("dongsy", "Did you mean 'dongsi'"), ("\0", "no station")])
def test_an_unknown_id_is_named_with_the_closest_one(connection, typed, message):
    stations.save_all(connection, [Place("dongsi")])
    with pytest.raises(stations.UnknownStationError, match=message):
        stations.get(connection, typed)


def test_a_station_that_moves_away_is_no_longer_a_neighbour(connection):
    places = [Place("mover", None, 40, 116), Place("left", None, 40, 116.1), Place("far", None, 20, 100)]
    mover, left, _ = stations.save_all(connection, places).stations.values()
    assert stations.neighbours_of(connection, left) == [mover]

    stations.save_all(connection, [Place("mover", None, 30, 110)])
    assert stations.neighbours_of(connection, left) == []
