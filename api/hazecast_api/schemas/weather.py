"""The request and the reply for posting weather."""

from hazecast_api.schemas.common import Reply


class WeatherStored(Reply):
    new_hours: int
    """A forecast that is stored already is not changed. Past weather is corrected."""
    past_hours: int
    """How many of those sent were over at the issue time, and so are no forecast."""
