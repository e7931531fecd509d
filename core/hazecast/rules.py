"""Warning rules, and what they find in a series of observed and forecast indices. No I/O."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby
from typing import Annotated, Literal, NamedTuple
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field

from hazecast.alerts import LEVELS, Cause, PeriodEvidence
from hazecast.forecasts import DayOutlook


class Rule(BaseModel):
    """Rules of one name are the levels of one warning. docs/warnings.md describes the keys."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9-]{0,39}$")]
    level: Literal["yellow", "orange", "red"]
    above: Annotated[int, Field(ge=0, le=2000)]
    period: Literal["day", "hour"] = "day"
    consecutive: Annotated[int, Field(ge=1, le=24)] = 1
    peak_above: Annotated[int, Field(ge=0, le=2000)] = 0
    scope: Literal["city", "station"] = "city"
    ozone: bool = False


# The daily ones follow Chengdu's emergency plan, as public implementations have it. The hourly one is our
# own.
EXAMPLE_RULES = (
    Rule(name="heavy-pollution", level="yellow", above=200),
    Rule(name="heavy-pollution", level="yellow", above=150, consecutive=2),
    Rule(name="heavy-pollution", level="orange", above=200, consecutive=2),
    Rule(name="heavy-pollution", level="orange", above=150, consecutive=3),
    Rule(name="heavy-pollution", level="red", above=200, consecutive=3, peak_above=300),
    Rule(name="heavy-pollution-now", level="yellow", above=200, period="hour", consecutive=3),
)


class Known(NamedTuple):
    """The index of one day or hour."""

    period: DayOutlook
    forecast: bool


def find_cause(rules: Sequence[Rule], series: Sequence[Known], now: datetime, zone: ZoneInfo) -> Cause | None:
    """The highest level that these rules of one name give. `series` is consecutive periods, oldest first."""
    causes = [_cause(rule, run, zone) for rule in rules for run in _runs(rule, series, now)]
    return max(causes, key=lambda cause: LEVELS.index(cause.level), default=None)


def _runs(rule: Rule, series: Sequence[Known], now: datetime) -> Iterator[list[Known]]:
    def counted(each: Known) -> int:
        """For the city, no more than it has without its worst station, so that one node decides nothing."""
        index = each.period
        if index.primary == ("o3",) and not rule.ozone:
            return 0
        return min(index.aqi or 0, (index.aqi_without_worst or 0) if rule.scope == "city" else index.aqi or 0)

    for holds, group in groupby(series, lambda each: counted(each) > rule.above):
        run = list(group)
        is_current = run[-1].period.end > now if rule.period == "day" else run[-1] is series[-1]
        if holds and is_current and len(run) >= rule.consecutive and max(map(counted, run)) > rule.peak_above:
            yield run


def _cause(rule: Rule, run: list[Known], zone: ZoneInfo) -> Cause:
    evidence = [
        PeriodEvidence(
            start=index.start.astimezone(zone),
            end=index.end.astimezone(zone),
            aqi=index.aqi or 0,
            forecast=forecast,
            aqi_without_worst=index.aqi_without_worst,
            probability=(index.probability_above or {}).get(rule.above) if forecast else 1.0,
        )
        for index, forecast in run
    ]
    chances = [each.probability for each in evidence]
    windows = (chances[first : first + rule.consecutive] for first in range(len(run) - rule.consecutive + 1))
    known = [min(chance or 0.0 for chance in window) for window in windows if None not in window]
    onset, until, peak = evidence[0].start, evidence[-1].end, max(each.aqi for each in evidence)
    if rule.period == "day":
        text = (
            f"Daily AQI above {rule.above} for {len(run)} day{'s' * (len(run) > 1)} "
            f"from {onset:%Y-%m-%d}, up to {peak}."
        )
        text_zh = f"自{onset.month}月{onset.day}日起{len(run)}天日AQI高于{rule.above}，最高{peak}。"
    else:
        until += 3 * (until - evidence[-1].start)  # the next hours are not known, and it is renewed with each
        text = f"Hourly AQI above {rule.above} since {onset:%Y-%m-%d %H:%M}, up to {peak}."
        text_zh = f"自{onset.month}月{onset.day}日{onset.hour}时起小时AQI持续高于{rule.above}，最高{peak}。"
    return Cause(
        level=rule.level,
        text=text,
        text_zh=text_zh,
        onset=onset,
        until=until,
        probability=max(known, default=None),
        evidence=evidence,
    )
