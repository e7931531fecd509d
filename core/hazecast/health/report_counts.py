"""What became of the reports of a node or a gateway."""

from pydantic import BaseModel, ConfigDict


class HealthModel(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, allow_inf_nan=False)


class Accounts(HealthModel):
    """What became of the reports. Those that a gateway counts are null if it sends no counts."""

    received: int | None
    """By the gateway: duplicate + waiting + dropped + undecodable + stored, once all messages are through."""
    lost_on_air: int | None
    """From gaps in the sequence numbers, beside `received`. Null for a format without them."""
    duplicate: int | None
    waiting: int | None
    dropped: int | None
    """By a full or damaged outbox."""
    undecodable: int
    """Kept as rejected, because the payload or the report could not be read."""
    stored: int
    """A payload with several samples counts once for each."""
