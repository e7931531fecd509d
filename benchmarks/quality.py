"""The quality checks on Beijing: what they remove of real data, and how many seeded faults they find.

Usage: python benchmarks/quality.py BEIJING_FOLDER [SEED]
"""

import sys
from collections import Counter
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from harness import beijing_time, hazecast, print_header, print_row

from hazecast.measurements.quantities import POLLUTANTS
from hazecast.settings.model import Settings
from hazecast.times import HOUR, utc_now
from hazecast_ingest.quality import drift
from hazecast_ingest.quality.checks import judge_station
from hazecast_store.connect import open_database
from hazecast_store.services import stations
from hazecast_store.tables import hourly_arrays, hourly_values

EPISODES = {
    "30 November to 1 December 2015": ("2015-11-30T00:00", "2015-12-02T00:00"),
    "Spring Festival night 2014": ("2014-01-30T18:00", "2014-01-31T08:00"),
    "Spring Festival night 2015": ("2015-02-18T18:00", "2015-02-19T08:00"),
    "Spring Festival night 2016": ("2016-02-07T18:00", "2016-02-08T08:00"),
}
FAULTS_OF_EACH_KIND = 600
# The height of a spike, in the order of POLLUTANTS: about the 99th percentile of Beijing's hours.
SPIKE = np.array([370, 420, 110, 160, 5.5, 250])


def load(beijing, home, **settings):
    hazecast(home, "import", beijing, **settings)
    with closing(open_database(Settings(home=home))) as database, database.read() as connection:
        keys = [station.key for station in stations.list_all(connection)]
        first, end = hourly_values.pollutant_extent(connection, utc_now())
        near = stations.neighbours(connection)
        flags = Counter(
            (flag, name in hour.values)
            for _, _, hour in hourly_values.flagged(connection, keys, first, end)
            for name, flag in hour.flags.items()
            if name in POLLUTANTS
        )
        values = hourly_arrays.load(connection, keys, first, end, POLLUTANTS).values
    return values, first, [[keys.index(other) for other in near[key]] for key in keys], flags


def stuck(series, column, generator):
    hours = generator.integers(12, 73)
    series[:hours, column] = series[0, column]
    return hours


def spike(series, column, generator):
    series[0, column] = series[0, column] * generator.uniform(3, 10) + SPIKE[column] * generator.uniform(
        0.5, 2
    )
    return 1


def times_ten(series, column, generator):
    hours = generator.integers(12, 73)
    series[:hours, column] *= 10
    return hours


def a_tenth(series, column, generator):
    hours = generator.integers(12, 73)
    series[:hours, column] /= 10
    return hours


def both_particles_times_ten(series, column, generator):
    hours = generator.integers(12, 73)
    series[:hours, :2] *= 10
    return hours


def detection(values, near, fault, generator):
    """Each fault alone, at a random station, pollutant and time.

    A flag that the clean data has does not count.
    """
    found = Counter()
    while found["faults"] < FAULTS_OF_EACH_KIND:
        station, column = (
            generator.integers(len(values)),
            generator.integers(2 if fault is both_particles_times_ten else len(POLLUTANTS)),
        )
        first = generator.integers(values.shape[1] - 200)
        clean, others = values[station, first : first + 200], values[near[station], first : first + 200]
        if np.isnan(clean[49:52, column]).any():
            continue
        faulty = clean.copy()
        hours = fault(faulty[50:], column, generator)
        before, after = (judge_station(each, np.ones(each.shape, bool), others) for each in (clean, faulty))
        own = slice(50, 50 + hours), column
        flagged = after.is_flagged[own] & (after.flag_positions[own] != before.flag_positions[own])
        found.update(faults=1, flagged=int(flagged.any()), hours=int((~np.isnan(faulty[own])).sum()))
        found.update(flagged_hours=int(flagged.sum()), invalid_hours=int(after.invalid[own].sum()))
    return found


def drift_detection(values, near, generator):
    """Windows a week apart. The seeded drift grows evenly to a factor of 2, up or down, over 90 days."""
    hours, windows, raised, seeded = drift.WINDOW_DAYS * 24, 0, 0, 0
    for first in range(0, values.shape[1] - hours, 7 * 24):
        for station, others in enumerate(near):
            own, around = values[station, first : first + hours], values[others, first : first + hours]
            name = generator.choice(list(drift.DRIFT_FACTORS))
            faulty = own.copy()
            faulty[:, POLLUTANTS.index(name)] *= np.geomspace(1, generator.choice([0.5, 2]), hours)
            windows += 1
            raised += len(list(drift.drifts(own, around)))
            seeded += any(each.pollutant == name for each in drift.drifts(faulty, around))
    return seeded / windows, raised / windows / len(drift.DRIFT_FACTORS)


def main(beijing, seed=0):
    with TemporaryDirectory() as folder:
        values, first, near, _ = load(beijing, Path(folder, "raw"), quality_checks="false")
        checked, _, _, flags = load(beijing, Path(folder, "checked"))
    total = (~np.isnan(values)).sum()
    print_header("Flag on the unchanged data", "Values", f"Share of {total:,}", "Effect")
    for (flag, is_valid), count in sorted(flags.items(), key=lambda each: each[0][::-1]):
        print_row([flag, f"{count:,}", f"{count / total:.3%}", "doubt" if is_valid else "invalid"])
    print_row(["all that are invalid", "", f"{1 - (~np.isnan(checked)).sum() / total:.3%}", ""])
    print_header("Episode", "Highest PM2.5 before", "After", "Stations whose PM2.5 and PM10 peaks survive")
    for name, ends in EPISODES.items():
        hours = slice(*((beijing_time(each) - first) // HOUR for each in ends))
        before, after = (np.fmax.reduce(each[:, hours, :2], axis=1) for each in (values, checked))
        kept = ((before == after) | np.isnan(before)).all(axis=1).sum()
        print_row([name, np.nanmax(before[:, 0]), np.nanmax(after[:, 0]), f"{kept} of {len(values)}"])
    generator = np.random.default_rng(int(seed))
    print_header("Seeded fault", "Faults flagged", "Their hours flagged", "Their hours invalid")
    for fault in (stuck, spike, times_ten, a_tenth, both_particles_times_ten):
        found = detection(values, near, fault, generator)
        shares = [
            found["flagged"] / found["faults"],
            *(found[each] / found["hours"] for each in ("flagged_hours", "invalid_hours")),
        ]
        print_row([fault.__name__.replace("_", " "), *(f"{share:.1%}" for share in shares)])
    print(
        "\nDrift: {:.1%} of seeded ones raise a notice, and {:.1%} of unchanged series do.".format(
            *drift_detection(checked, near, generator)
        )
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
