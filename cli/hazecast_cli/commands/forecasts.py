"""Commands that train, list and test models."""

import json
import re
from contextlib import ExitStack
from dataclasses import asdict
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from hazecast.errors import HazecastError
from hazecast.forecasts import HORIZON_HOURS, MODEL_NAMES
from hazecast.quantities import UNITS, Pollutant
from hazecast.scores import LEAD_BANDS, Score
from hazecast.settings import Settings, load_settings
from hazecast.times import HOUR, hour_start, local_text, parse_time, utc_now
from hazecast_cli.output import AsJson, csv_file, note, print_rows, progress_bars

app = typer.Typer()

_PANEL = "Forecasts"
_MODEL_HELP = ", ".join(MODEL_NAMES)
_Seed = Annotated[int | None, typer.Option(min=0, max=2**31 - 1, help="Default: the training_seed setting.")]
_Steps = Annotated[
    int | None, typer.Option(min=10, help="Of a network. Default: the training_steps setting.")
]


def _seed_and_steps(settings: Settings, seed: int | None, steps: int | None) -> tuple[int, int]:
    return settings.training_seed if seed is None else seed, steps or settings.training_steps


@app.command(rich_help_panel=_PANEL)
def train(
    model: Annotated[str | None, typer.Option(help=f"{_MODEL_HELP}. Default: all.")] = None,
    seed: _Seed = None,
    steps: _Steps = None,
) -> None:
    """Train on the stored history. A running forecaster takes up the new versions."""
    from hazecast_forecaster import training
    from hazecast_forecaster.contract import NotEnoughHistoryError, Training
    from hazecast_forecaster.models import BASELINE, TRAINABLE, model_named
    from hazecast_store.opening import open_database

    settings = load_settings()
    if model is not None and model_named(model) is model_named(BASELINE):
        print(f"{BASELINE} needs no training.")
        return
    seed, steps = _seed_and_steps(settings, seed, steps)
    database = open_database(settings)
    with database.read() as connection:
        history = training.training_history(connection, utc_now(), settings.timezone)
    trained = 0
    for name in [model] if model else TRAINABLE:
        try:
            with progress_bars() as bars:
                advance = partial(bars.advance, bars.add_task(f"Training {name}", total=steps))
                version = training.train(database, name, history, Training(seed, steps, advance), utc_now)
        except NotEnoughHistoryError as error:
            note(f"Not trained: {error}")
            continue
        trained += 1
        skill = "" if version.skill is None else f", with a skill of {version.skill:.3f} over persistence"
        print(f"Trained {name} version {version.version}{' on simulated data' * version.simulated}{skill}.")
    if not trained:
        raise HazecastError("No model was trained. Import more history; until then persistence forecasts.")


@app.command(rich_help_panel=_PANEL)
def models(as_json: AsJson = False) -> None:
    """List the trained versions. Skill is one minus the error over persistence's, on held-out weeks."""
    from hazecast_store import model_versions
    from hazecast_store.opening import open_database

    settings = load_settings()
    with open_database(settings).read() as connection:
        versions = model_versions.every(connection)
    rows = [
        asdict(each)
        | {
            "trained_at": local_text(each.trained_at.replace(microsecond=0), settings.timezone),
            "data_until": local_text(each.data_until, settings.timezone),
            "skill": None if each.skill is None else round(each.skill, 3),
        }
        for each in versions
    ]
    print_rows(rows, as_json=as_json, if_empty="No model is trained yet. Run `hazecast train`.")


@app.command(rich_help_panel=_PANEL)
def backtest(
    model: Annotated[str, typer.Option(help=_MODEL_HELP)],
    first: Annotated[
        str, typer.Option("--from", help="The first origin. Training sees only what precedes it.")
    ],
    last: Annotated[str, typer.Option("--to", help="No origin is later than this.")],
    every: Annotated[str, typer.Option(help="Between origins. 25h visits every hour of the day.")] = "25h",
    weather: Annotated[
        Literal["none", "observed"], typer.Option(help="Future weather given to the model.")
    ] = "none",
    out: Annotated[Path | None, typer.Option(help="Write every forecast to this CSV file.")] = None,
    seed: _Seed = None,
    steps: _Steps = None,
    as_json: AsJson = False,
) -> None:
    """Forecast from past origins, and print the errors beside those of persistence."""
    from hazecast_forecaster.backtest import CSV_HEADER, Backtest, csv_rows
    from hazecast_forecaster.contract import CONTEXT_HOURS, Training
    from hazecast_forecaster.models import model_named
    from hazecast_forecaster.panel import load_panel
    from hazecast_forecaster.training import training_history
    from hazecast_store import hourly, stations
    from hazecast_store.opening import open_database

    settings = load_settings()
    zone = settings.timezone
    model_named(model)
    if weather != "none":
        raise HazecastError(f"{model} takes no future weather. Leave out --weather.")
    origins = _origins(first, last, every, settings)
    seed, steps = _seed_and_steps(settings, seed, steps)
    with open_database(settings).read() as connection:
        history = training_history(connection, origins[0], zone)
        _, data_end = hourly.pollutant_extent(connection, utc_now()) or (None, origins[0])
        if data_end <= origins[0]:
            raise HazecastError(f"The data ends at {local_text(data_end, zone)}. Choose an earlier --from.")
        known = stations.every(connection)
        end = min(origins[-1] + HORIZON_HOURS * HOUR, data_end)
        panel = load_panel(connection, known, origins[0] - CONTEXT_HOURS * HOUR, end, zone)
    with ExitStack() as stack:
        writer = stack.enter_context(csv_file(out, CSV_HEADER)) if out else None
        bars = stack.enter_context(progress_bars())
        advance = partial(bars.advance, task := bars.add_task("Training", total=steps))
        test = Backtest(model, history, Training(seed, steps, advance))
        bars.remove_task(task)
        for origin, outlook in bars.track(test.run(panel, origins), len(origins), description="Forecasting"):
            if writer:
                writer.writerows(csv_rows(panel, origin, outlook))
    simulated = any(each.simulated for each in known)
    summary = {"model": model, "origins": len(origins), "simulated": simulated}
    if as_json:
        print(
            json.dumps(summary | {"made_by": test.made_by, "scores": test.scores()}, default=asdict, indent=2)
        )
        return
    made_by = ", ".join(f"{count:,} by {name}" for name, count in test.made_by.most_common())
    print(f"{len(origins)} origins{' on simulated data' * simulated}. Series forecast: {made_by}.")
    print(f"Mean absolute error of {model} by lead in hours, with that of persistence in brackets:")
    print_rows(
        [_score_row(*each) for each in test.scores().items()], as_json=False, if_empty="Nothing was observed."
    )


def _origins(first: str, last: str, every: str, settings: Settings) -> list[datetime]:
    start, end = parse_time(first, settings.timezone), parse_time(last, settings.timezone)
    if not (found := re.fullmatch(r"([1-9]\d{0,4})([hd])", every)):
        raise HazecastError(f"--every {every!r} is not a number of hours or days. Write it like 25h or 7d.")
    if start != hour_start(start, settings.timezone) or not start <= end <= utc_now():
        raise HazecastError("--from must be on the hour, and --to between it and now.")
    step = int(found[1]) * (24 if found[2] == "d" else 1) * HOUR
    return [start + index * step for index in range((end - start) // step + 1)]


def _score_row(pollutant: Pollutant, bands: dict[str, Score]) -> dict[str, object]:
    digits = 3 if pollutant == "co" else 2
    errors = {
        band: f"{each.mae:.{digits}f} ({each.persistence_mae:.{digits}f})" for band, each in bands.items()
    }
    whole = [each for band, each in bands.items() if band not in ("1", "1-6")]
    scored = sum(each.scored for each in whole)
    inside = sum(each.inside_band * each.scored for each in whole) / scored
    row = {"pollutant": f"{pollutant} {UNITS[pollutant]}", **{band: errors.get(band) for band in LEAD_BANDS}}
    return row | {"in q10..q90": f"{inside:.0%}", "scored": f"{scored:,}"}
