"""When data, forecasts, models and services are too old to be taken as current."""

from datetime import datetime

from hazecast.settings.model import Settings


def is_data_stale(observed_until: datetime | None, now: datetime, settings: Settings) -> bool:
    """Tell whether a newer hour is overdue. `observed_until` is the end of the newest one, if any."""
    return observed_until is None or now - observed_until > settings.stale_after
