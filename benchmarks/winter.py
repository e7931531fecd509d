"""The shipped daily warning rules, replayed on Beijing from November 2015 to February 2016.

`auto` trains once on what precedes the winter, with quality checks on. A forecast is made every six hours.
An episode is a run of days whose observed city AQI meets a rule.
"""

import argparse
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import before, beijing_time, imported_panel, print_header, print_row

from hazecast.alerts.episodes import PeriodAqi, find_cause
from hazecast.alerts.levels import LEVELS
from hazecast.alerts.lifecycle import advance
from hazecast.alerts.records import Alert, Cause, Subject
from hazecast.alerts.warning_rules import default_rules
from hazecast.aqi.station_aqi import LOOK_BACK
from hazecast.settings.model import Settings
from hazecast.times import DAY, HOUR, Period
from hazecast_forecaster.evaluation.replay import fit_predictors, replay
from hazecast_forecaster.inference.propose_warnings import HISTORY_NEEDED, HOLD, DailyForecast, apply_rules
from hazecast_forecaster.models.base import TrainingOptions
from hazecast_forecaster.postprocess.daily_outlook import observed_outlooks

FIRST, END = beijing_time("2015-11-01"), beijing_time("2016-03-01")
ORIGINS = [FIRST + 6 * step * HOUR for step in range((END - FIRST) // (6 * HOUR))]
SETTINGS = Settings(warning_rules=[rule for rule in default_rules("cn") if rule.period == "day"])
CITY = Subject("heavy-pollution")

# Each time at which it stood, with what it said then.
Proposal = list[tuple[datetime, Cause]]


def overlap(one: Cause, other: Cause) -> bool:
    return one.onset < other.until and other.onset < one.until


def observed_episodes(panel) -> list[Cause]:
    days = [
        Period.day((FIRST + ahead * DAY).astimezone(panel.zone).date(), panel.zone) for ahead in range(126)
    ]
    window = panel.window(days[-1].end, (days[-1].end - FIRST + LOOK_BACK) // HOUR)
    series = [
        PeriodAqi(day, forecast=False) for day in observed_outlooks(window, days, SETTINGS.standard)[""]
    ]
    episodes: list[Cause] = []
    for last in range(len(series)):
        found = find_cause(SETTINGS.warning_rules, series[: last + 1], days[last].start, panel.zone)
        if found and episodes and found.onset <= episodes[-1].until:
            known = episodes.pop()
            level = max(known.level, found.level, key=LEVELS.index)
            found = found.model_copy(update={"onset": min(known.onset, found.onset), "level": level})
        episodes += [found] if found else []
    return episodes


def proposals_of(name, predictors, panel, future) -> list[Proposal]:
    proposals, alert = [], None
    for origin, product, _ in replay(name, predictors, panel, ORIGINS, SETTINGS.standard, future):
        recent = panel.window(origin, HISTORY_NEEDED // HOUR)
        days = dict(zip(("", *panel.station_ids), (product.city_days, *product.station_days), strict=True))
        open_causes = {CITY: alert.cause} if alert else {}
        causes, undecided = apply_rules(recent, DailyForecast(name, days), SETTINGS, open_causes)
        cause = causes.get(CITY)
        if cause and not alert:
            proposals.append([])
            alert = Alert(
                key=0, kind="warning", subject=CITY, cause=cause, raised_at=origin, updated_at=origin
            )
        elif alert and not undecided and (change := advance(alert, cause, origin, HOLD)):
            alert = None if change.event == "cleared" else change.alert
        if alert:
            proposals[-1].append((origin, alert.cause))
    return proposals


def print_scores(label: str, proposals: list[Proposal], episodes: list[Cause]) -> None:
    said = [each for proposal in proposals for each in proposal]
    inside = [episode for episode in episodes if FIRST + DAY <= episode.onset < END]

    def warned(episode: Cause, ahead_hours: int) -> bool:
        """By a proposal that stood so long before the episode, and named one of its days."""
        return any(at == episode.onset - ahead_hours * HOUR and overlap(cause, episode) for at, cause in said)

    hits = [sum(warned(episode, hours) for episode in inside) for hours in (24, 0)]
    false = sum(
        not any(overlap(cause, episode) for _, cause in proposal for episode in episodes)
        for proposal in proposals
    )
    print_row([label, len(inside), *hits, len(inside) - hits[1], len(proposals), false])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("beijing", type=Path)
    with TemporaryDirectory() as folder:
        panel = imported_panel(parser.parse_args().beijing, Path(folder), quality_checks=True)
    episodes = observed_episodes(panel)
    print("\n".join(f"{each.level}: {each.onset:%F} until {each.until:%F}" for each in episodes), flush=True)
    training = TrainingOptions(SETTINGS.training_seed, SETTINGS.training_steps)
    predictors = fit_predictors("auto", before(panel, FIRST), training)
    print_header("", "Episodes", "Hit 24 h before", "Hit at onset", "Missed", "Proposals", "False alarms")
    for label, name, future in (
        ("persistence", "persistence", None),
        ("auto, no weather", "auto", None),
        ("auto, observed weather (upper bound)", "auto", panel.observed_future),
    ):
        print_scores(label, proposals_of(name, predictors, panel, future), episodes)


if __name__ == "__main__":
    main()
