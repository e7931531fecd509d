"""Instruments: nodes with the dated records that decide how their stored readings are judged.

Hourly values, the API, the export and the network's health all get a stored reading's flags here.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import Connection

from hazecast.measurements.calibration import Calibration
from hazecast.measurements.flags import Flag, reading_flags
from hazecast.measurements.quantities import Quantity
from hazecast_store.tables import calibrations, manual_flags, node_status, nodes, readings
from hazecast_store.tables.manual_flags import ManualFlag
from hazecast_store.tables.node_status import NodeState
from hazecast_store.tables.nodes import Node
from hazecast_store.tables.readings import StoredReading


@dataclass(frozen=True)
class Instrument:
    """A node with its periods of maintenance and its calibrations, without the revoked ones."""

    node: Node
    maintenance: Sequence[ManualFlag] = ()
    # These are in the order in which they take over from each other.
    calibrations: Sequence[Calibration] = ()

    def flags(self, reading: StoredReading) -> dict[Quantity, Flag]:
        """Decide the flags of one of this node's readings."""
        in_maintenance = False
        if self.maintenance:
            in_maintenance = any(period.covers(reading.observed_at) for period in self.maintenance)
        return reading_flags(
            reading.values, self.node.grade, source_flags=reading.flags, in_maintenance=in_maintenance
        )


def load_instruments(
    connection: Connection, node_keys: Collection[int], *, with_calibrations: bool = True
) -> dict[int, Instrument]:
    """Load the instruments of some nodes, by node key. Flags alone need no calibrations."""
    if not node_keys:
        return {}
    maintenance_by_node = defaultdict(list)
    for period in manual_flags.in_force(connection, node_keys=node_keys):
        maintenance_by_node[period.node_key].append(period)
    calibrations_by_node = defaultdict(list)
    if with_calibrations:
        for calibration in calibrations.of_nodes(connection, node_keys):
            if calibration.revoked_at is None:
                calibrations_by_node[calibration.node_key].append(calibration)
    return {
        key: Instrument(node, maintenance_by_node[key], calibrations_by_node[key])
        for key, node in nodes.by_keys(connection, node_keys).items()
    }


def renew_last_reading_flags(connection: Connection, node_keys: Collection[int]) -> None:
    """Decide again the flags that the status of each node keeps of its last reading.

    They go out of date when the node's grade or its maintenance changes.
    """
    instruments = load_instruments(connection, node_keys, with_calibrations=False)
    if not instruments:
        return
    renewed = []
    for key, state in node_status.list_all(connection).items():
        last_at = state.last_reading_at
        if key not in instruments or last_at is None:
            continue
        last_readings = list(readings.between(connection, [key], last_at, last_at + timedelta.resolution))
        if last_readings:
            flags = instruments[key].flags(last_readings[-1])
            renewed.append(NodeState(node_key=key, last_reading_at=last_at, flags=flags))
    node_status.add(connection, renewed)
