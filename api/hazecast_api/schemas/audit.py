"""The reply of the audit log's route."""

from pydantic import AwareDatetime

from hazecast_api.schemas.common import Reply


class AuditEntry(Reply):
    """One change, with who made it and when."""

    at: AwareDatetime
    author: str
    action: str


class Audit(Reply):
    """One page of the audit log, newest first."""

    entries: list[AuditEntry]
    next_cursor: str | None
    """Pass this as `cursor` to get the next page. Null on the last page."""
