"""The base classes of replies and request bodies. Their docstrings are the API's reference at /docs."""

from pydantic import BaseModel, ConfigDict, Field


class Reply(BaseModel):
    """A reply, or a part of one. It never holds NaN or infinity, which JSON cannot express."""

    model_config = ConfigDict(use_attribute_docstrings=True, allow_inf_nan=False, extra="forbid")


class Body(BaseModel):
    """The body of a request. An unknown field in it is an error."""

    model_config = ConfigDict(use_attribute_docstrings=True, extra="forbid")


class Labelled(Reply):
    """A reply with figures, which says what kind of data they come from."""

    simulated: bool
    """True if the figures rest on simulated or replayed data."""
    notice: str = Field(examples=["These figures are not an official publication."])
    """The operator's note, to be shown with the figures."""


class AreaLabelled(Labelled):
    """A reply with figures of the city or of a district."""

    area: str | None
    """The district, or null for the city."""
    indicative: bool
    """True if the area has no assessment station, and the figures rest on others, mostly cheap sensors."""
