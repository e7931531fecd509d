"""The shapes of replies. Their descriptions are the API's reference, at /docs."""

from pydantic import BaseModel, ConfigDict, Field


class Reply(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, allow_inf_nan=False, extra="forbid")


class Body(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, extra="forbid")


class Labelled(Reply):
    simulated: bool
    """True if the figures rest on simulated or replayed data."""
    notice: str = Field(examples=["These figures are not an official publication."])
    """The operator's note, to be shown with the figures."""
