"""The scenario that trains models from a seed, and writes down a sample of what they forecast."""

from pathlib import Path

from tests.pinned import product, town
from tests.pinned.made_up import DAY, HOUR
from tests.pinned.transcripts import write_section

RUNS = ["auto", "hazenet --weather observed", "rnn", "stl-convlstm-gru", "cnn-bilstm-attention"]
# A prime step visits every station, pollutant and origin, at many leads.
SAMPLE_STEP = 101


def main():
    first, last = town.LAST_ORIGIN - 6 * DAY, town.LAST_ORIGIN - 4 * DAY
    with product.clock_at(town.LAST_ORIGIN + HOUR):
        town.import_stations()
        town.import_hours(town.FIRST_HOUR, town.LAST_ORIGIN)
        for run in RUNS:
            options = f"--from {first.isoformat()} --to {last.isoformat()} --seed 1 --steps 20 --model {run}"
            product.hazecast("backtest", *options.split(), "--out", "forecasts.csv")
            lines = Path("forecasts.csv").read_text().splitlines()
            sample = [f"{len(lines)} lines, among them:", *lines[::SAMPLE_STEP]]
            write_section("trained-backtests.txt", f"hazecast backtest {options}", "\n".join(sample))


if __name__ == "__main__":
    main()
