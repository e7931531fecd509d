"""What every reply is made from: one view of the store, one moment, and the standard asked for."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from hazecast.aqi import STANDARDS, StandardChoice, standard_for
from hazecast.aqi.standard import Index, Language, Standard
from hazecast.forecast.types import DayOutlook
from hazecast.measurements.quantities import UNITS
from hazecast.settings.model import Settings
from hazecast.times import Span
from hazecast_api.schemas.common import PollutantIndex
from hazecast_store.db.engine import Connection


@dataclass(frozen=True)
class Context:
    connection: Connection
    settings: Settings
    now: datetime
    choice: StandardChoice
    language: Language = "en"

    def standard(self, start: datetime) -> Standard:
        return standard_for(self.choice, start)

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(self.settings.timezone)

    def is_stale(self, end: datetime | None) -> bool:
        return end is None or self.now - end > self.settings.stale_after

    def labels(self, simulated: bool) -> dict[str, Any]:
        return {"simulated": simulated, "notice": self.settings.notice}

    def headline(self, index: Index | DayOutlook, period: Span | None) -> dict[str, Any]:
        """The fields of replies.Headline."""
        category = None if index.aqi is None else STANDARDS[index.standard].category(index.aqi)
        return {
            "start": period and self.local(period.start),
            "end": period and self.local(period.end),
            "standard": index.standard,
            "aqi": index.aqi,
            "level": category and category.level,
            "category": category and category.name[self.language],
            "category_zh": category and category.name["zh"],
            "colour": category and category.colour,
            "primary": index.primary,
            "status": index.status,
        }

    def details(self, index: Index, period: Span | None) -> dict[str, Any]:
        """The fields of replies.IndexReply."""
        pollutants = {
            name: PollutantIndex(
                value=float(round(index.inputs[name][mean], 6)),
                unit=UNITS[name],
                period=mean,
                sub_index=sub_index,
            )
            for name, (sub_index, mean) in index.sub_indices.items()
        }
        return self.headline(index, period) | {
            "advice": index.category and index.category.advice[self.language],
            "advice_zh": index.category and index.category.advice["zh"],
            "pollutants": pollutants,
            "missing": index.missing,
            "not_monitored": index.not_monitored,
        }
