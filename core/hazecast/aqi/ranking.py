"""Ranking districts by their current index. Only indices that can be compared get a rank."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple, TypeAlias

from hazecast.aqi.standard import Index

# Why an index has no rank. The first that applies is given.
Unranked: TypeAlias = Literal["stale", "indicative", "other_hour", "incomplete"]


@dataclass(frozen=True)
class Candidate:
    """The newest index of one district."""

    index: Index
    # The start of its hour. This is None if it has never had data.
    start: datetime | None
    stale: bool
    indicative: bool


class Ranking(NamedTuple):
    """The outcome of a ranking. Each name is in one of the two."""

    # The highest index has rank 1, and equal indices share a rank.
    ranks: dict[str, int]
    unranked: dict[str, Unranked]


def hour_reached_by_half(newest_starts: Sequence[datetime]) -> datetime:
    """Return the newest hour that at least half of some places have reached."""
    return sorted(newest_starts)[len(newest_starts) // 2]


def rank(candidates: Mapping[str, Candidate]) -> Ranking:
    """Rank the indices that are current, of one hour, of one kind of station and of the same pollutants.

    Indicative indices are ranked only in a network that has no others, whoever happened to report.
    """
    unranked: dict[str, Unranked] = {}
    has_official = any(not candidate.indicative for candidate in candidates.values())
    starts = {}
    for name, candidate in candidates.items():
        if candidate.stale or candidate.start is None:
            unranked[name] = "stale"
        elif candidate.indicative and has_official:
            unranked[name] = "indicative"
        else:
            starts[name] = candidate.start
    if not starts:
        return Ranking({}, unranked)

    common_start = hour_reached_by_half(list(starts.values()))
    unranked |= {name: "other_hour" for name, start in starts.items() if start != common_start}
    indices = {name: candidates[name].index for name in starts if name not in unranked}
    aqis = _comparable_aqis(indices)
    unranked |= {name: "incomplete" for name in indices if name not in aqis}
    highest_first = sorted(aqis.values(), reverse=True)
    return Ranking({name: highest_first.index(aqi) + 1 for name, aqi in aqis.items()}, unranked)


def _comparable_aqis(indices: Mapping[str, Index]) -> dict[str, int]:
    """Pick the complete indices or, if there is none, the limited ones with the commonest pollutants."""
    comparable = {name: index for name, index in indices.items() if index.status == "complete"}
    limited = {name: index for name, index in indices.items() if index.status == "limited"}
    if limited and not comparable:
        counts = Counter(index.not_monitored for index in limited.values())
        commonest = max(counts, key=lambda absent: (counts[absent], -len(absent)))
        comparable = {name: index for name, index in limited.items() if index.not_monitored == commonest}
    return {name: index.aqi for name, index in comparable.items() if index.aqi is not None}
