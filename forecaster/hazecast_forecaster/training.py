"""Training on stored history, and keeping the result as a new version."""

from datetime import datetime
from zoneinfo import ZoneInfo

from hazecast.times import HOUR, Clock
from hazecast_forecaster.contract import NotEnoughHistoryError, Training, pack
from hazecast_forecaster.models import model_named
from hazecast_forecaster.panel import Panel, load_panel
from hazecast_store import hourly, model_versions, stations
from hazecast_store.database import Connection, Database
from hazecast_store.model_versions import UNTRAINED, ModelVersion

# Older years describe emissions that a city no longer has.
MAX_TRAINING_HOURS = 3 * 366 * 24


def training_history(connection: Connection, until: datetime, zone: ZoneInfo) -> Panel:
    """The last years with data before `until`. Nothing later has a say, not even in the list of stations."""
    extent = hourly.pollutant_extent(connection, until)
    if extent is None:
        raise NotEnoughHistoryError(
            f"There are no hourly values before {until.astimezone(zone):%Y-%m-%d %H:%M} to train on. "
            "Import history with `hazecast import`, or place a node and let it report."
        )
    first, end = extent
    active = hourly.latest_starts(connection, until)
    known = [station for station in stations.every(connection) if station.key in active]
    return load_panel(connection, known, max(first, end - MAX_TRAINING_HOURS * HOUR), end, zone)


def train(database: Database, name: str, history: Panel, training: Training, clock: Clock) -> ModelVersion:
    fitted = model_named(name).fit(history, training)
    with database.write(lock="models") as connection:
        used = (station for station in stations.every(connection) if station.id in history.station_ids)
        simulated = any(station.simulated for station in used)
        model = ModelVersion(
            name, UNTRAINED, clock(), history.end, training.seed, training.steps, fitted.skill, simulated
        )
        return model_versions.add(connection, model, pack(fitted.parameters))
