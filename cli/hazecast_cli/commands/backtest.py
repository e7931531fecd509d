"""The backtest command."""

import json
import re
from contextlib import ExitStack
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from hazecast.atomic_write import csv_file, whole_file
from hazecast.errors import HazecastError
from hazecast.forecast.score_sums import ScoreSums
from hazecast.forecast.score_tables import daily_rows, hourly_rows
from hazecast.forecast.scores import scores_of
from hazecast.forecast.types import HORIZON_HOURS
from hazecast.settings.model import Settings
from hazecast.times import DAY, HOUR, hour_start, local_text, parse_time, utc_now
from hazecast_cli.commands.models import MODEL_HELP, Seed, Steps, settings_with, share_bar
from hazecast_cli.output import AsJson, note, print_rows, progress_bars

app = typer.Typer()

_WEATHER_NOTES = {
    "none": "Without future weather.",
    "issued": "With the stored weather forecasts, as they stood at each origin.",
    "observed": "UPPER BOUND: observed weather stands in for a weather forecast. A real one will do worse.",
}


@app.command()
def backtest(
    first: Annotated[
        str, typer.Option("--from", help="The first origin. Training sees only what precedes it.")
    ],
    last: Annotated[str, typer.Option("--to", help="No origin is later than this.")],
    model: Annotated[str, typer.Option(help=MODEL_HELP)] = "auto",
    every: Annotated[str, typer.Option(help="Between origins. 25h visits every hour of the day.")] = "25h",
    weather: Annotated[
        Literal["none", "issued", "observed"],
        typer.Option(
            help="Future weather: none, the stored forecasts, or what was observed (an upper bound)."
        ),
    ] = "none",
    weather_shift: Annotated[
        int, typer.Option(min=-24, max=24, help="Make observed weather this many hours late.")
    ] = 0,
    out: Annotated[Path | None, typer.Option(help="Write every forecast to this CSV file.")] = None,
    report: Annotated[
        Path | None, typer.Option(help="Write the scores, with plots, to this HTML file.")
    ] = None,
    seed: Seed = None,
    steps: Steps = None,
    as_json: AsJson = False,
) -> None:
    """Forecast from past origins, and print the errors beside those of persistence."""
    from hazecast_forecaster.data.load import issued_weather, load_panel, training_history
    from hazecast_forecaster.data.panel import Array
    from hazecast_forecaster.evaluation.backtest import (
        CSV_HEADER,
        FutureWeather,
        csv_rows,
        fit_predictors,
        replay,
    )
    from hazecast_forecaster.evaluation.backtest_report import BacktestReport
    from hazecast_forecaster.models.registry import model_named
    from hazecast_forecaster.scoring.metrics import SCORING_LOOK_BACK
    from hazecast_forecaster.training.train import training_options
    from hazecast_store.connect import open_database
    from hazecast_store.services import stations
    from hazecast_store.tables import hourly_values

    settings = settings_with(seed, steps)
    zone, origins = settings.timezone, _origins(first, last, every, settings)
    if weather_shift and weather != "observed":
        raise HazecastError("--weather-shift moves observed weather. Add --weather observed.")
    takes_weather = model_named(model).takes_future_weather
    database = open_database(settings)
    with ExitStack() as stack:
        writer = stack.enter_context(csv_file(out, CSV_HEADER)) if out else None
        page = stack.enter_context(whole_file(report)) if report else None
        bars = stack.enter_context(progress_bars())
        with database.read() as connection:
            history = training_history(connection, origins[0], zone)
            training = training_options(connection, settings, origins[0], share_bar(bars, "Training"))
            _, data_end = hourly_values.pollutant_extent(connection, utc_now()) or (None, origins[0])
            if data_end <= origins[0]:
                raise HazecastError(
                    f"The data ends at {local_text(data_end, zone)}. Choose an earlier --from."
                )
            known = stations.list_all(connection)
            end = min(origins[-1] + HORIZON_HOURS * HOUR + DAY, data_end)
            panel = load_panel(connection, known, origins[0] - SCORING_LOOK_BACK, end, zone)

        def issued(origin: datetime) -> Array | None:
            with database.read() as connection:
                return issued_weather(connection, known, origin, settings.weather_max_age_hours * HOUR)[0]

        futures: dict[str, FutureWeather] = {
            "issued": issued,
            "observed": partial(panel.observed_future, shift_hours=weather_shift),
        }
        runs = replay(
            model,
            fit_predictors(model, history, training),
            panel,
            origins,
            settings.standard,
            futures.get(weather),
        )
        total = ScoreSums()
        plots, with_weather = BacktestReport(panel, origins, settings.standard), 0
        for origin, product, tally in bars.track(runs, len(origins), description="Forecasting"):
            total += tally
            with_weather += bool(product.hourly.used_weather.any())
            plots.add(origin, product)
            if writer:
                writer.writerows(csv_rows(panel, origin, product.hourly))
        scores, simulated = scores_of(total), any(each.simulated for each in known)
        notes = [
            f"{model} from {len(origins)} origins{' on SIMULATED data' * simulated}.",
            _WEATHER_NOTES[weather],
        ]
        notes += [f"That weather is shifted by {weather_shift} h."] * bool(weather_shift)
        if weather != "none":
            notes.append(
                f"{with_weather} origins used it."
                if takes_weather
                else f"But {model} takes no future weather."
            )
        notes.append(
            f"Series forecast: {', '.join(f'{count:,} by {name}' for name, count in scores.made_by.items())}."
        )
        if page:
            page.write(plots.html(model, notes, scores))
    if as_json:
        facts = {
            "model": model,
            "origins": len(origins),
            "weather": weather,
            "upper_bound": weather == "observed",
        }
        print(json.dumps(facts | {"simulated": simulated, "notes": notes} | scores.model_dump(), indent=2))
    else:
        print(
            " ".join(notes),
            "\n\nMean absolute error by lead in hours, with that of persistence in brackets:",
            sep="",
        )
        print_rows(hourly_rows(scores), as_json=False, if_empty="Nothing was observed.")
        print("\nThe daily AQI, with persistence in brackets. Heavy pollution is an AQI above 200.")
        print_rows(daily_rows(scores), as_json=False, if_empty="No whole day was observed.")
    if report:
        note(f"Wrote {report}")


def _origins(first: str, last: str, every: str, settings: Settings) -> list[datetime]:
    start, end = parse_time(first, settings.timezone), parse_time(last, settings.timezone)
    if not (found := re.fullmatch(r"([1-9]\d{0,4})([hd])", every)):
        raise HazecastError(f"--every {every!r} is not a number of hours or days. Write it like 25h or 7d.")
    if start != hour_start(start, settings.timezone) or not start <= end <= utc_now():
        raise HazecastError("--from must be on the hour, and --to between it and now.")
    step = int(found[1]) * (DAY if found[2] == "d" else HOUR)
    return [start + index * step for index in range((end - start) // step + 1)]
