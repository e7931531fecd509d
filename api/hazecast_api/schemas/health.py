"""The replies of the liveness and readiness probes."""

from typing import Literal

from pydantic import AwareDatetime

from hazecast_api.schemas.common import Reply


class Health(Reply):
    """The process answers."""

    status: Literal["ok"] = "ok"


class Readiness(Health):
    """The database answers. The other fields tell how current its contents are."""

    observed_until: AwareDatetime | None
    """The end of the newest hour with a pollutant."""
    data_stale: bool
    """True if a newer hour is overdue."""
    forecast_issued_at: AwareDatetime | None
    forecast_stale: bool
    """True if there is no forecast, or if `GET /v1/forecast` marks it as `stale`."""
    sending_held: bool
    """True if this is a restored copy that sends no notices until `hazecast notices resume`."""
