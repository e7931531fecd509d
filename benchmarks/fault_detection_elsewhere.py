"""Measure the quality checks on data that their limits were not tuned on, through `import` and `export`.

The unchanged data is imported first. Its flags bound the false alarms from above, and do not count as finds.
Then faults are seeded at many stations at once, in rounds, so a faulty station may have faulty neighbours.
"""

import os
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from common.options import add_number, new_parser
from common.processes import run_hazecast, scratch_folder
from common.seeded_faults import KINDS, PARTICLES, both_particles_times_ten, columns_for
from common.tables import print_header, print_row
from hazecast.measurements.quantities import POLLUTANTS

# A station's series is cut into stretches, and this share of them gets a fault near its beginning.
STRETCH_HOURS = 120
SHARE_OF_STRETCHES = 0.25
LATEST_FAULT_START = 40
HEADINGS = ["co (mg/m3)" if pollutant == "co" else f"{pollutant} (ug/m3)" for pollutant in POLLUTANTS]
HOUR = pd.Timedelta(hours=1)


@dataclass
class City:
    """A data set, and the grade that it is imported with."""

    folder: Path
    grade: str
    station_ids: pd.Index
    ends: pd.DatetimeIndex
    # Its shape is [station, hour, pollutant].
    values: np.ndarray


class Outcome(NamedTuple):
    """What an import has made of each value. Both arrays have the shape of the city's values."""

    flags: np.ndarray
    is_invalid: np.ndarray


def read_city(folder, grade):
    """Read a folder's observations, whose times end their hour."""
    rows = pd.read_csv(folder / "observations.csv.gz", dtype={"station": str})
    times = pd.DatetimeIndex(pd.to_datetime(rows["time"], utc=True))
    station_ids = pd.Index(rows["station"].unique())
    ends = pd.date_range(times.min(), times.max(), freq=HOUR)
    values = np.full((len(station_ids), len(ends), len(POLLUTANTS)), np.nan)
    concentrations = rows.rename(columns={"co (mg/m3)": "co"}).reindex(columns=POLLUTANTS)
    values[station_ids.get_indexer(rows["station"]), ends.get_indexer(times)] = concentrations
    return City(folder, grade, station_ids, ends, values)


def judged_by_hazecast(city, values):
    """Import some values of a city into a scratch home, and read their flags from an export."""
    times = city.ends.strftime("%Y-%m-%dT%H:%MZ")
    index = pd.MultiIndex.from_product([city.station_ids, times], names=["station", "time"])
    table = pd.DataFrame(values.reshape(len(index), -1).round(3), index, HEADINGS)
    with scratch_folder() as home:
        table.dropna(how="all").dropna(axis="columns", how="all").to_csv(home / "in.csv")
        if (city.folder / "stations.csv").exists():
            run_hazecast(home, "import", city.folder / "stations.csv")
        run_hazecast(home, "import", home / "in.csv", "--stamp", "end", "--grade", city.grade)
        run_hazecast(home, "export", "--out", home / "out.csv")
        rows = pd.read_csv(home / "out.csv", dtype={"station": str, "flags": str})

    rows["flags"] = rows["flags"].fillna("").str.replace("raw", "").str.strip()
    rows = rows[rows["flags"] != ""]
    cells = (
        city.station_ids.get_indexer(rows["station"]),
        city.ends.get_indexer(pd.to_datetime(rows["end"], utc=True)),
        pd.Index(POLLUTANTS).get_indexer(rows["quantity"]),
    )
    outcome = Outcome(np.full(values.shape, "", object), np.zeros(values.shape, bool))
    outcome.flags[cells] = rows["flags"]
    outcome.is_invalid[cells] = rows["value"].isna()
    return outcome


def print_flags_on_real_data(city, unchanged):
    """Print how often each flag is given to the unchanged data."""
    total = np.count_nonzero(~np.isnan(city.values))
    print_header(f"{city.folder.name}, unchanged", f"Share of {total:,}", "Effect")
    is_doubted = (unchanged.flags != "") & ~unchanged.is_invalid
    for effect, where in (("invalid", unchanged.is_invalid), ("doubt", is_doubted)):
        for flag, count in sorted(Counter(unchanged.flags[where]).items()):
            print_row([flag, f"{count / total:.3%}", effect])
        print_row(["all", f"{where.sum() / total:.3%}", effect])


def seed_faults(city, kinds, generator):
    """Return the city's values with faults in them, and the kind and the cells of each fault."""
    values = city.values.copy()
    faults = []
    for station, series in enumerate(values):
        for stretch_start in range(1, len(series) - STRETCH_HOURS, STRETCH_HOURS):
            kind = generator.choice(kinds)
            first = stretch_start + generator.integers(LATEST_FAULT_START)
            has_values = ~np.isnan(series[first - 1 : first + 2]).any(axis=0)
            columns = [column for column in columns_for(kind) if has_values[column]]
            if columns and generator.random() < SHARE_OF_STRETCHES:
                column = generator.choice(columns)
                hours = kind(series[first:], column, generator)
                faults.append((kind, (station, slice(first, first + hours), column)))
    return values, faults


def print_detection(city, unchanged, fault_count, generator):
    """Seed faults until there are enough of each kind, and print what the checks make of them."""
    kinds = list(KINDS)
    if np.isnan(city.values[:, :, PARTICLES]).all(axis=(0, 1)).any():
        kinds.remove(both_particles_times_ten)
    counts = defaultdict(Counter)
    while any(counts[kind]["faults"] < fault_count for kind in kinds):
        values, faults = seed_faults(city, kinds, generator)
        seeded = judged_by_hazecast(city, values)
        for kind, cells in faults:
            is_new = (seeded.flags[cells] != "") & (seeded.flags[cells] != unchanged.flags[cells])
            counts[kind].update(
                faults=1,
                flagged_faults=int(is_new.any()),
                hours=np.count_nonzero(~np.isnan(values[cells])),
                flagged_hours=np.count_nonzero(is_new),
                invalid_hours=np.count_nonzero(is_new & seeded.is_invalid[cells]),
            )

    print_header(
        f"{city.folder.name}, seeded", "Count", "Flagged", "Their hours flagged", "Their hours invalid"
    )
    for kind in kinds:
        count = counts[kind]
        shares = [
            count["flagged_faults"] / count["faults"],
            count["flagged_hours"] / count["hours"],
            count["invalid_hours"] / count["hours"],
        ]
        print_row([kind.__name__.replace("_", " "), count["faults"], *(f"{share:.1%}" for share in shares)])


def main():
    """Score one data set, and print its two tables."""
    parser = new_parser(__doc__)
    parser.add_argument("folder", type=Path, help="a folder with observations.csv.gz, and maybe stations.csv")
    parser.add_argument("--grade", choices=["reference", "sensor"], default="reference")
    parser.add_argument("--python-path", help="the package folders of another version, to score that one")
    add_number(parser, "--faults", 80, "faults of each kind, at least")
    add_number(parser, "--seed", 0, "seed of the faults")
    options = parser.parse_args()
    if options.python_path:
        os.environ["PYTHONPATH"] = options.python_path

    city = read_city(options.folder, options.grade)
    unchanged = judged_by_hazecast(city, city.values)
    print_flags_on_real_data(city, unchanged)
    print_detection(city, unchanged, options.faults, np.random.default_rng(options.seed))


if __name__ == "__main__":
    main()
