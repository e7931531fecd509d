"""The rules that say when data, forecasts, models and services are too old to be taken as current.

Replies, probes, `hazecast doctor`, alerts and warnings all ask here, so that they agree with each other.
`stale_after` is the setting of that name.
"""

from datetime import datetime, timedelta
from typing import Literal, TypeAlias, get_args

from hazecast.times import CLOCK_TOLERANCE

Service: TypeAlias = Literal["ingest", "forecaster", "api"]
SERVICES: tuple[Service, ...] = get_args(Service)

# Every service records a heartbeat in the store this often.
HEARTBEAT_EVERY = timedelta(seconds=30)
_ALIVE_FOR: dict[Service, timedelta] = {
    "ingest": 3 * HEARTBEAT_EVERY,
    # The forecaster records no heartbeat while it issues, which takes minutes for a large network.
    "forecaster": 10 * HEARTBEAT_EVERY,
    "api": 3 * HEARTBEAT_EVERY,
}
# Training all models can take hours, so a retraining may always be this late.
_MIN_TRAINING_GRACE = timedelta(hours=12)


def is_data_stale(observed_until: datetime | None, now: datetime, stale_after: timedelta) -> bool:
    """Tell whether a newer hour is overdue. `observed_until` is the end of the newest one, if any."""
    return observed_until is None or now - observed_until > stale_after


def is_forecast_stale(observed_until: datetime | None, now: datetime, stale_after: timedelta) -> bool:
    """Tell whether a forecast is too old to be shown as current or to raise a warning.

    `observed_until` is the end of the newest hour that the forecast saw, if any. A forecast is as old as
    that hour, however recently it was issued: the forecaster goes on issuing when the network is dead.
    The hour never ends after the origin, so a forecast that was not renewed goes stale too.
    """
    return is_data_stale(observed_until, now, stale_after)


def is_model_overdue(trained_at: datetime, now: datetime, retrain_every: timedelta) -> bool:
    """Tell whether a model's retraining is late by a whole interval, and by at least 12 hours."""
    due_at = trained_at + retrain_every
    return now - due_at > max(retrain_every, _MIN_TRAINING_GRACE)


def is_service_alive(service: Service, last_heartbeat_at: datetime | None, now: datetime) -> bool:
    """Tell whether a service has recorded a heartbeat recently enough to be running."""
    return last_heartbeat_at is not None and -CLOCK_TOLERANCE < now - last_heartbeat_at < _ALIVE_FOR[service]
