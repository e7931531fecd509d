"""What every reply is made from: one view of the store, and the language that was asked for."""

from dataclasses import dataclass
from typing import TypedDict

from hazecast.i18n.catalog import Language
from hazecast_store.services.context import StoreView


class LabelFields(TypedDict):
    """The fields of the reply `Labelled`."""

    simulated: bool
    notice: str


@dataclass(frozen=True)
class Context(StoreView):
    """A request's view of the store, with the language of its reply."""

    language: Language = "en"

    def labels(self, simulated: bool) -> LabelFields:
        """Return the labels that go with every figure, for use as `Reply(**labels, ...)`."""
        return {"simulated": simulated, "notice": self.settings.notice}
