"""The replies of the liveness and readiness probes."""

from typing import Literal

from pydantic import AwareDatetime

from hazecast_api.schemas.common import Reply


class Health(Reply):
    status: Literal["ok"] = "ok"


class Readiness(Health):
    observed_until: AwareDatetime | None
    data_stale: bool
    forecast_issued_at: AwareDatetime | None
    forecast_stale: bool
