"""What every reply is made from: one view of the store, one moment, and the standard asked for."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from hazecast.aqi import STANDARDS
from hazecast.aqi.standard import Index
from hazecast.forecast.types import DayOutlook
from hazecast.health.freshness import is_data_stale
from hazecast.i18n.catalog import Language
from hazecast.measurements.quantities import UNITS
from hazecast.times import Period
from hazecast_api.schemas.aqi import PollutantIndex
from hazecast_store.services.context import StoreView


@dataclass(frozen=True)
class Context(StoreView):
    language: Language = "en"

    def is_stale(self, end: datetime | None) -> bool:
        return is_data_stale(end, self.now, self.settings)

    def labels(self, simulated: bool) -> dict[str, Any]:
        return {"simulated": simulated, "notice": self.settings.notice}

    def headline(self, index: Index | DayOutlook, period: Period | None) -> dict[str, Any]:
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

    def details(self, index: Index, period: Period | None) -> dict[str, Any]:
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
