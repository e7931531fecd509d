"""Warning rules, and what they find in a series of observed and forecast indices. No I/O."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby
from statistics import mode
from typing import Annotated, Literal, NamedTuple, Self
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field, model_validator

from hazecast.alerts.lifecycle import LEVELS, Cause, PeriodEvidence
from hazecast.forecast.types import OUTLOOK_DAYS, DayOutlook

# What a rule sees of the past. An episode that is under way keeps the days that it has had.
PAST_DAYS, PAST_HOURS = 2, 24
MAX_AQI = 2000


class WarningRule(BaseModel):
    """Rules of one name are the levels of one warning. docs/warnings.md describes the keys."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9-]{0,39}$")]
    level: Literal["yellow", "orange", "red"]
    above: Annotated[int, Field(ge=0, le=MAX_AQI)]
    period: Literal["day", "hour"] = "day"
    consecutive: Annotated[int, Field(ge=1, le=PAST_HOURS)] = 1
    peak_above: Annotated[int, Field(ge=0, le=MAX_AQI)] = 0
    scope: Literal["city", "station"] = "city"
    ozone: bool = False

    @model_validator(mode="after")
    def _can_fire(self) -> Self:
        if self.period == "day" and self.consecutive > (days := PAST_DAYS + OUTLOOK_DAYS):
            raise ValueError(f"the rule {self.name} sees {days} days, so consecutive can be {days} at most")
        return self


# The daily ones follow Chengdu's emergency plan, as public implementations have it. The hourly one is our
# own.
EXAMPLE_RULES = (
    WarningRule(name="heavy-pollution", level="yellow", above=200),
    WarningRule(name="heavy-pollution", level="yellow", above=150, consecutive=2),
    WarningRule(name="heavy-pollution", level="orange", above=200, consecutive=2),
    WarningRule(name="heavy-pollution", level="orange", above=150, consecutive=3),
    WarningRule(name="heavy-pollution", level="red", above=200, consecutive=3, peak_above=300),
    WarningRule(name="heavy-pollution-now", level="yellow", above=200, period="hour", consecutive=3),
)


class PeriodAqi(NamedTuple):
    """The index of one day or hour."""

    period: DayOutlook
    forecast: bool


def find_cause(
    rules: Sequence[WarningRule], series: Sequence[PeriodAqi], now: datetime, zone: ZoneInfo
) -> Cause | None:
    """The highest level that these rules of one name give. `series` is consecutive periods, oldest first."""
    causes = [_cause(rule, run, zone) for rule in rules for run in _runs(rule, series, now)]
    return max(causes, key=lambda cause: LEVELS.index(cause.level), default=None)


def is_undecided(
    rules: Sequence[WarningRule], series: Sequence[PeriodAqi], standing: Cause, now: datetime, zone: ZoneInfo
) -> bool:
    """Whether the rules find less than `standing` only for want of figures. Missing is not clean air."""

    def at_worst(each: PeriodAqi) -> PeriodAqi:
        index, rule = each.period, rules[0]
        figure = index.aqi_without_worst if rule.scope == "city" else index.aqi
        is_own = (standing.onset or now) < index.end and (
            rule.period == "hour" or index.start < (standing.until or now)
        )
        if not (is_own and (figure is None or index.status == "partial")):
            return each
        worst = {"aqi": MAX_AQI + 1, "aqi_without_worst": MAX_AQI + 1, "primary": ()}
        return each._replace(period=index.model_copy(update=worst))

    found, possible = (
        LEVELS.index(cause.level) if (cause := find_cause(rules, each, now, zone)) else -1
        for each in (series, list(map(at_worst, series)))
    )
    return found < min(possible, LEVELS.index(standing.level))


def with_common_primary(city: DayOutlook, stations: Sequence[DayOutlook]) -> DayOutlook:
    """The city with the primary pollutant that it has without its worst station.

    That is the commonest among the other stations that reach its index. One faulty node then neither turns
    an ozone episode into a warning, nor hides a haze behind ozone.
    """
    others = sorted((each for each in stations if each.aqi), key=lambda each: -(each.aqi or 0))[1:]
    leading = [each for each in others if (each.aqi or 0) >= (city.aqi_without_worst or 0)] or others
    return city.model_copy(update={"primary": mode(each.primary for each in leading)}) if leading else city


def _runs(rule: WarningRule, series: Sequence[PeriodAqi], now: datetime) -> Iterator[list[PeriodAqi]]:
    def counted(each: PeriodAqi) -> int:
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


def _cause(rule: WarningRule, run: list[PeriodAqi], zone: ZoneInfo) -> Cause:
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
    windows = (evidence[first : first + rule.consecutive] for first in range(len(run) - rule.consecutive + 1))
    known = [chance for window in windows if (chance := _upper_bound(window)) is not None]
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


def _upper_bound(window: Sequence[PeriodEvidence]) -> float | None:
    """Of the chance that all its periods exceed. Observed ones say nothing of an uncalibrated forecast."""
    ahead = [each.probability for each in window if each.forecast]
    return min((chance for chance in ahead if chance is not None), default=None) if ahead else 1.0
