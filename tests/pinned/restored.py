"""The scenario that restores a released backup, and lets its stored models forecast from new hours."""

from pathlib import Path

from tests.pinned import made_up, product, town
from tests.pinned.city import command, request
from tests.pinned.made_up import HOUR
from tests.pinned.make_backup import MODELS, NOW

BACKUP = Path(__file__).parents[1] / "formats" / "backup-1.zip"
TRANSCRIPT = "restored.txt"


def write_forecasts(note):
    with product.api() as client:
        for model in MODELS:
            path = f"/v1/stations/hill/forecast?model={model}&hours=3&format=csv"
            request(TRANSCRIPT, client, path, note=note)


def main():
    with product.clock_at(NOW):
        product.hazecast("restore", BACKUP)
        for line in ("station list", "imports list --json", "export --out hourly.csv"):
            command(TRANSCRIPT, line)
        write_forecasts("(as stored)")
    origin = town.LAST_ORIGIN + 2 * HOUR
    with product.clock_at(NOW + 2 * HOUR):
        town.import_hours(town.LAST_ORIGIN, origin)
        made_up.write_weather_forecast("weather.csv", origin)
        product.hazecast("weather", "import", "weather.csv", "--issued-at", town.LAST_ORIGIN.isoformat())
        product.issue_forecasts(MODELS, origin)
        write_forecasts("(issued anew)")
        # It shows that nothing was retrained, so the stored models made those forecasts.
        command(TRANSCRIPT, "models --json")


if __name__ == "__main__":
    main()
