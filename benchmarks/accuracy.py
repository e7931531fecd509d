"""Each model on a year of Beijing that it has never seen, beside persistence.

Usage: python benchmarks/accuracy.py BEIJING_FOLDER [MODEL...] [--keep FOLDER]
"""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import hazecast, print_header, print_row

from hazecast.forecasts import MODEL_NAMES
from hazecast.quantities import POLLUTANTS
from hazecast.scores import LEAD_BANDS

SPAN = ("--from", "2015-03-01T00:00+08:00", "--to", "2016-02-25T11:00+08:00", "--every", "25h")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("beijing", type=Path)
    parser.add_argument("models", nargs="*", default=MODEL_NAMES)
    parser.add_argument("--keep", type=Path, help="a folder for each model's forecasts")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        home = Path(folder)
        hazecast(home, "import", options.beijing)
        results = {}
        for model in dict.fromkeys(["persistence", *options.models]):
            out = (options.keep or home) / f"{model}.csv"
            text, seconds = hazecast(home, "backtest", "--model", model, *SPAN, "--out", out, "--json")
            results[model] = json.loads(text)["scores"], seconds
    print_header("PM2.5 MAE, µg/m³", *(f"{band} h" for band in LEAD_BANDS), "In q10..q90, 1-24 h", "Seconds")
    for model, (scores, seconds) in results.items():
        errors = (f"{scores['pm25'][band]['mae']:.2f}" for band in LEAD_BANDS)
        print_row([model, *errors, f"{scores['pm25']['1-24']['inside_band']:.0%}", round(seconds)])
    print_header("MAE at 1-24 h", *POLLUTANTS)
    for model, (scores, _) in results.items():
        print_row(
            [model, *(f"{scores[name]['1-24']['mae']:.{3 if name == 'co' else 2}f}" for name in POLLUTANTS)]
        )


if __name__ == "__main__":
    main()
