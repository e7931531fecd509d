"""The rules by which warnings are proposed, the default ones, and the check for rules that cannot fire."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, model_validator

from hazecast.alerts.levels import WarningLevel
from hazecast.aqi import StandardChoice, standard_for
from hazecast.aqi.categories import HEAVY_ABOVE
from hazecast.forecast.types import OUTLOOK_DAYS
from hazecast.times import LATEST

RulePeriod: TypeAlias = Literal["day", "hour"]

# How much of the past a rule sees, so that an episode which is under way keeps the periods that it has had.
PAST_DAYS = 2
PAST_HOURS = 24
MAX_THRESHOLD = 2000


class WarningRule(BaseModel):
    """One condition that gives a warning one level. docs/warnings.md describes the keys.

    Rules with the same name are the levels of one warning.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9-]{0,39}$")]
    level: WarningLevel
    above: Annotated[int, Field(ge=0, le=MAX_THRESHOLD)]
    period: RulePeriod = "day"
    consecutive: Annotated[int, Field(ge=1, le=PAST_HOURS)] = 1
    peak_above: Annotated[int, Field(ge=0, le=MAX_THRESHOLD)] = 0
    scope: Literal["city", "district", "station"] = "city"
    ozone: bool = False

    @model_validator(mode="after")
    def _check_days_in_view(self) -> Self:
        days_in_view = PAST_DAYS + OUTLOOK_DAYS
        if self.period == "day" and self.consecutive > days_in_view:
            raise ValueError(
                f"the rule {self.name} sees {days_in_view} days, so consecutive can be {days_in_view} at most"
            )
        return self


def _heavy_pollution_rules(*, moderate: int, heavy: int, severe: int) -> tuple[WarningRule, ...]:
    """Return the default rules, given the index above which pollution has each of three degrees.

    The daily rules follow Chengdu's emergency plan, as public implementations have it. The hourly one is
    Hazecast's own.
    """
    return (
        WarningRule(name="heavy-pollution", level="yellow", above=heavy),
        WarningRule(name="heavy-pollution", level="yellow", above=moderate, consecutive=2),
        WarningRule(name="heavy-pollution", level="orange", above=heavy, consecutive=2),
        WarningRule(name="heavy-pollution", level="orange", above=moderate, consecutive=3),
        WarningRule(name="heavy-pollution", level="red", above=heavy, consecutive=3, peak_above=severe),
        WarningRule(name="heavy-pollution-now", level="yellow", above=heavy, period="hour", consecutive=3),
    )


_RULES_ON_AQI_SCALE = _heavy_pollution_rules(moderate=150, heavy=HEAVY_ABOVE, severe=300)
# The European index is a band from 1 to 6. Bands 5 and 6 begin at 90 and 140 µg/m³ of PM2.5, which are the
# nearest to China's 115 and 150 µg/m³ for an AQI of 150 and 200. There is no band above those, so red asks
# for no higher peak.
_RULES_ON_EUROPEAN_BANDS = _heavy_pollution_rules(moderate=4, heavy=5, severe=0)


def default_rules(standard: StandardChoice) -> tuple[WarningRule, ...]:
    """Return the rules that apply under a standard when the settings have none."""
    return _RULES_ON_EUROPEAN_BANDS if standard == "eu-2024" else _RULES_ON_AQI_SCALE


def explain_unreachable_rules(rules: Sequence[WarningRule], standard: StandardChoice) -> list[str]:
    """Return a sentence, with the remedy, for each rule that asks for more than the standard's highest index.

    Such a rule is reported and not refused, so that a settings file which has one still opens.
    """
    top_aqi = standard_for(standard, LATEST).top_aqi
    sentences = []
    for rule in rules:
        threshold = max(rule.above, rule.peak_above)
        if threshold >= top_aqi:
            sentences.append(
                f"The {rule.level} rule {rule.name} can never fire: it needs an index above {threshold}, "
                f"and {standard} ends at {top_aqi:g}. "
                "Lower its thresholds, or remove warning_rules to use the defaults."
            )
    return sentences
