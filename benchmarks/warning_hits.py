"""Count the episodes that the default daily warning rules foresee, and their false alarms.

The rules are replayed on Beijing from November 2015 to February 2016, with a forecast every six hours.
`auto` trains once on what precedes that winter, with quality checks on. An episode is a run of days whose
observed city AQI meets a rule. The baseline is the same rules on the forecasts of persistence.
"""

from datetime import datetime
from itertools import product
from typing import NamedTuple

from common.options import add_beijing, add_number, add_steps, new_parser
from common.panels import beijing_time, hours_before, imported_panel, train_model
from common.tables import print_header, print_row
from hazecast.alerts.episodes import PeriodAqi, find_cause
from hazecast.alerts.levels import LEVELS
from hazecast.alerts.lifecycle import advance
from hazecast.alerts.records import WHOLE_CITY, Alert, Cause, Subject
from hazecast.alerts.warning_rules import default_rules
from hazecast.aqi.station_aqi import LOOK_BACK
from hazecast.settings.definitions import Settings
from hazecast.times import DAY, HOUR, Period
from hazecast_forecaster.evaluation.replay import replay
from hazecast_forecaster.inference.propose_warnings import HISTORY_NEEDED, HOLD
from hazecast_forecaster.inference.warning_findings import DailyForecast, apply_rules
from hazecast_forecaster.postprocess.daily_outlook import observed_outlooks

WINTER_START = beijing_time("2015-11-01")
WINTER_DAYS = 121
# The last forecasts reach past the winter's end, so episodes are looked for that much longer.
DAYS_AFTER_WINTER = 5
ORIGIN_STEP = 6 * HOUR
SETTINGS = Settings(warning_rules=[rule for rule in default_rules("cn") if rule.period == "day"])
CITY_WARNING = Subject("heavy-pollution")


class ProposalState(NamedTuple):
    """What a proposal said at one origin. A proposal is a list of these, for as long as it stood."""

    at: datetime
    cause: Cause


def overlap(one, other):
    """Tell whether two causes have a day in common."""
    return one.onset < other.until and other.onset < one.until


def merged(earlier, later):
    """Join two causes that touch into one, with the higher level."""
    level = max(earlier.level, later.level, key=LEVELS.index)
    return later.model_copy(update={"onset": min(earlier.onset, later.onset), "level": level})


def observed_episodes(panel, day_count):
    """Apply the rules to the observed days one by one, and join the causes that touch."""
    first_date = WINTER_START.astimezone(panel.zone).date()
    days = [Period.day(first_date + index * DAY, panel.zone) for index in range(day_count)]
    end = days[-1].end
    window = panel.window(end, (end - WINTER_START + LOOK_BACK) // HOUR)
    city_days = observed_outlooks(window, days, SETTINGS.standard)[WHOLE_CITY]
    series = [PeriodAqi(day, forecast=False) for day in city_days]

    episodes = []
    for days_seen, day in enumerate(days, start=1):
        cause = find_cause(SETTINGS.warning_rules, series[:days_seen], day.start, panel.zone)
        if cause is None:
            continue
        if episodes and cause.onset <= episodes[-1].until:
            episodes[-1] = merged(episodes[-1], cause)
        else:
            episodes.append(cause)
    return episodes


def next_alert(alert, model, run, panel):
    """Return the city's open proposal after one forecast, or None. `alert` is the one before it."""
    days_by_place = dict(zip(panel.station_ids, run.forecast.station_days, strict=True))
    days_by_place[WHOLE_CITY] = run.forecast.city_days
    recent = panel.window(run.origin, HISTORY_NEEDED // HOUR)
    open_causes = {CITY_WARNING: alert.cause} if alert else {}
    findings = apply_rules(recent, DailyForecast(model, days_by_place), SETTINGS, open_causes)
    cause = findings.causes.get(CITY_WARNING)

    if alert is None:
        if cause is None:
            return None
        times = {"raised_at": run.origin, "updated_at": run.origin}
        return Alert(key=0, kind="warning", subject=CITY_WARNING, cause=cause, **times)
    if findings.undecided:
        return alert
    change = advance(alert, cause, run.origin, HOLD)
    if change is None:
        return alert
    return None if change.event == "cleared" else change.alert


def replay_proposals(model, predictors, panel, origins, future_weather):
    """Return the proposals that the service would have made from a model's forecasts."""
    proposals = []
    alert = None
    for run in replay(model, predictors, panel, origins, SETTINGS.standard, future_weather):
        was_open = alert is not None
        alert = next_alert(alert, model, run, panel)
        if alert is None:
            continue
        if not was_open:
            proposals.append([])
        proposals[-1].append(ProposalState(run.origin, alert.cause))
    return proposals


def was_foreseen(episode, proposals, notice):
    """Tell whether a proposal stood `notice` before an episode's onset, and named one of its days."""
    for proposal in proposals:
        if any(state.at == episode.onset - notice and overlap(state.cause, episode) for state in proposal):
            return True
    return False


def is_false_alarm(proposal, episodes):
    """Tell whether a proposal never named a day of any episode."""
    return not any(overlap(state.cause, episode) for state, episode in product(proposal, episodes))


def print_scores(label, proposals, episodes, winter_end):
    """Print one model's row. Only an episode with a day of origins before it can be hit or missed."""
    counted = [episode for episode in episodes if WINTER_START + DAY <= episode.onset < winter_end]
    hits_a_day_before = sum(was_foreseen(episode, proposals, 24 * HOUR) for episode in counted)
    hits_at_onset = sum(was_foreseen(episode, proposals, 0 * HOUR) for episode in counted)
    missed = len(counted) - hits_at_onset
    false_alarms = sum(is_false_alarm(proposal, episodes) for proposal in proposals)
    print_row([label, len(counted), hits_a_day_before, hits_at_onset, missed, len(proposals), false_alarms])


def main():
    """List the winter's episodes, and score the proposals of each model against them."""
    parser = new_parser(__doc__)
    add_beijing(parser)
    add_number(parser, "--days", WINTER_DAYS, "days of the winter that are replayed")
    add_steps(parser)
    options = parser.parse_args()
    winter_end = WINTER_START + options.days * DAY
    origins = [WINTER_START + index * ORIGIN_STEP for index in range(options.days * DAY // ORIGIN_STEP)]

    panel = imported_panel(options.beijing, quality_checks=True)
    episodes = observed_episodes(panel, options.days + DAYS_AFTER_WINTER)
    for episode in episodes:
        print(f"{episode.level}: {episode.onset:%F} until {episode.until:%F}", flush=True)

    predictors = train_model("auto", hours_before(panel, WINTER_START), options.steps)
    print_header("", "Episodes", "Hit 24 h before", "Hit at onset", "Missed", "Proposals", "False alarms")
    for label, model, future_weather in (
        ("persistence", "persistence", None),
        ("auto, no weather", "auto", None),
        ("auto, observed weather (upper bound)", "auto", panel.observed_future),
    ):
        proposals = replay_proposals(model, predictors, panel, origins, future_weather)
        print_scores(label, proposals, episodes, winter_end)


if __name__ == "__main__":
    main()
