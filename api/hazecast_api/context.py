"""What every reply is made from: one view of the store, and the language that was asked for."""

from dataclasses import dataclass
from typing import TypedDict

from hazecast.i18n.catalog import Language
from hazecast_store.services.areas import Area
from hazecast_store.services.context import StoreView


class LabelFields(TypedDict):
    """The fields of the reply `Labelled`."""

    simulated: bool
    notice: str


class AreaLabelFields(LabelFields):
    """The fields of the reply `AreaLabelled`."""

    area: str | None
    indicative: bool


@dataclass(frozen=True)
class Context(StoreView):
    """A request's view of the store, with the language of its reply."""

    language: Language = "en"

    def labels(self, simulated: bool) -> LabelFields:
        """Return the labels that go with every figure, for use as `Reply(**labels, ...)`."""
        return {"simulated": simulated, "notice": self.settings.notice}

    def area_labels(self, area: Area, simulated: bool) -> AreaLabelFields:
        """Return the labels that go with an area's figures, for use as `Reply(**labels, ...)`."""
        return {**self.labels(simulated), "area": area.district, "indicative": area.indicative}
