"""Setting the demo's city up: its older hours are imported, and simulated nodes send all later ones."""

from dataclasses import replace
from datetime import datetime

from hazecast.measurements.reading_batch import ReadingBatch
from hazecast.settings.definitions import Settings
from hazecast.times import HOUR, hour_start
from hazecast_ingest.files.importer import Importer
from hazecast_ingest.hourly.recompute import refresh_hours
from hazecast_simulator.data.synthetic_city import HourlyValuesByPlace
from hazecast_simulator.sensor_node import SimulatedNode, nodes_for
from hazecast_store.db.engine import Database
from hazecast_store.services import nodes
from hazecast_store.services.context import Actor

# So many past hours are left to the nodes, so that a backlog goes the whole way from the radio.
# The made-up city sends about 3,500 reports for them, and the newcomer waits for those.
BACKLOG_HOURS = 16


def set_up_network(
    database: Database, history: list[ReadingBatch], settings: Settings, actor: Actor
) -> list[SimulatedNode]:
    """Import the older hours, place one node at each station, and return the nodes with their hours."""
    radio_from = hour_start(actor.now, settings.timezone) - BACKLOG_HOURS * HOUR
    grades = {batch.place: batch.grade for batch in history}
    with database.write(lock="network") as connection:
        importer = Importer(connection, "demo", actor.now)
        hours_to_send = _import_older_hours(importer, history, radio_from, actor.now)
        stations = importer.add_places(hours_to_send)
        simulated_nodes = nodes_for(hours_to_send)
        nodes.register_simulated(connection, [node.address for node in simulated_nodes])
        for place, node in zip(hours_to_send, simulated_nodes, strict=True):
            request = nodes.PlacementRequest(
                address=node.address,
                station_id=stations[place].id,
                since=radio_from,
                settings=nodes.NodeSettings(grade=grades[place]),
            )
            nodes.place(connection, request, actor, settings.timezone)
    refresh_hours(database, settings, actor.now)
    return simulated_nodes


def _import_older_hours(
    importer: Importer, history: list[ReadingBatch], radio_from: datetime, now: datetime
) -> HourlyValuesByPlace:
    """Import the hours before `radio_from`, and return the others by station.

    A station whose history has already ended is imported whole, and its node is never heard.
    """
    active_places = {batch.place for batch in history if max(batch.starts) >= now}
    hours_to_send: HourlyValuesByPlace = {}
    for batch in history:
        goes_by_radio = [batch.place in active_places and start >= radio_from for start in batch.starts]
        if not all(goes_by_radio):
            older = batch.where([not by_radio for by_radio in goes_by_radio])
            importer.add_batches([replace(older, simulated=True)])
        hours_to_send.setdefault(batch.place, {}).update(batch.where(goes_by_radio).rows())
    return hours_to_send
