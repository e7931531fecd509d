"""Commands that train, tune and choose models."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Annotated

import typer
from rich.progress import Progress

from hazecast.errors import HazecastError
from hazecast.forecast.types import MODEL_NAMES
from hazecast.settings.loader import load_settings
from hazecast.settings.model import Settings
from hazecast.times import local_text, parse_time, utc_now
from hazecast_cli.output import AsJson, note, print_rows, progress_bars

MODEL_HELP = ", ".join(MODEL_NAMES)
Seed = Annotated[int | None, typer.Option(min=0, max=2**31 - 1, help="Default: the training_seed setting.")]
Steps = Annotated[int | None, typer.Option(min=10, help="Default: the training_steps setting.")]

app = typer.Typer()
models_app = typer.Typer()
app.add_typer(models_app, name="models")


def settings_with(seed: int | None, steps: int | None) -> Settings:
    given = {"training_seed": seed, "training_steps": steps}
    return load_settings().model_copy(
        update={name: value for name, value in given.items() if value is not None}
    )


def share_bar(bars: Progress, description: str) -> Callable[[float], None]:
    task = bars.add_task(description, total=1)
    return lambda share: bars.update(task, completed=share)


@app.command()
def train(
    model: Annotated[
        str | None, typer.Option(help=f"{MODEL_HELP}. Default: those of the models setting.")
    ] = None,
    seed: Seed = None,
    steps: Steps = None,
) -> None:
    """Train on the stored history. A new version is served if it verifies at least as well as the old."""
    from hazecast_forecaster.data.load import training_history
    from hazecast_forecaster.errors import NotEnoughHistoryError
    from hazecast_forecaster.models.registry import BASELINE, model_named
    from hazecast_forecaster.training import train as training
    from hazecast_store.connect import open_database
    from hazecast_store.tables import model_versions

    settings = settings_with(seed, steps)
    names = [
        name
        for name in ([model] if model else settings.models)
        if model_named(name) is not model_named(BASELINE)
    ]
    if not names:
        print(f"{BASELINE} needs no training.")
        return
    database = open_database(settings)
    with database.read() as connection:
        history = training_history(connection, utc_now(), settings.timezone)
    trained = 0
    for name in names:
        try:
            with progress_bars() as bars:
                with database.read() as connection:
                    options = training.training_options(
                        connection, settings, history.end, share_bar(bars, f"Training {name}")
                    )
                versions = training.train(database, name, history, options, utc_now)
        except NotEnoughHistoryError as error:
            note(f"Not trained: {error}")
            continue
        trained += 1
        with database.read() as connection:
            served = {name: choice.version for name, choice in model_versions.served(connection).items()}
        for each in versions:
            fate = "served" if served.get(each.name) == each.version else "not served"
            print(
                f"Trained {each.name} version {each.version}{' on simulated data' * each.simulated}. "
                f"It is {fate}: {each.verdict}."
            )
    if not trained:
        raise HazecastError("No model was trained. Import more history; until then persistence forecasts.")


@app.command()
def tune(
    model: Annotated[str, typer.Option(help="A network.")] = "hazenet",
    minutes: Annotated[
        float, typer.Option(min=0, help="The time budget. A trial that it cuts short is dropped.")
    ] = 60,
    until: Annotated[
        str | None, typer.Option(help="Use only the data before this. Default: as the last search, or now.")
    ] = None,
    seed: Seed = None,
    steps: Steps = None,
) -> None:
    """Search for a network's settings. Run it again to go on; training uses the best that it found."""
    from hazecast_forecaster.data.load import training_history
    from hazecast_forecaster.models.registry import NETWORKS
    from hazecast_forecaster.training import tuning
    from hazecast_forecaster.training.train import training_options
    from hazecast_store.connect import open_database
    from hazecast_store.tables import tuning_trials

    settings = settings_with(seed, steps)
    if model not in NETWORKS:
        raise HazecastError(
            f"{model!r} is not a network; auto uses hazenet's. Choose one of: {', '.join(NETWORKS)}."
        )
    database, now = open_database(settings), utc_now()
    with progress_bars() as bars:
        with database.read() as connection:
            earlier = tuning_trials.newest_studies(connection, now).get(model)
            end = (
                min(parse_time(until, settings.timezone), now)
                if until
                else earlier[0].data_until
                if earlier
                else now
            )
            history = training_history(connection, end, settings.timezone)
            options = training_options(connection, settings, history.end, share_bar(bars, "Trial"))
        note(f"Searching on the data before {local_text(history.end, settings.timezone)}.")
        done = 0
        for done, trial in enumerate(
            tuning.tune(database, NETWORKS[model], history, options, minutes * 60), 1
        ):
            note(f"Trial {done} of this run: {trial.error:.4f} of the error of persistence")
    if not done:
        raise HazecastError(
            f"No trial finished in {minutes:g} minutes. Give more --minutes or fewer --steps."
        )
    with database.read() as connection:
        study = tuning_trials.newest_studies(connection, history.end)[model]
    best = min(study, key=lambda trial: trial.error)
    print(f"Best of {len(study)} trials: {best.error:.4f}, against {study[0].error:.4f} with the defaults.")
    rows = [
        {"branch": branch} | {name: f"{value:.3g}" for name, value in own.items()}
        for branch, own in best.settings.items()
    ]
    print_rows(rows, as_json=False, if_empty="")


@models_app.callback(invoke_without_command=True)
def models(context: typer.Context, as_json: AsJson = False) -> None:
    """List the trained versions, or choose which one is served."""
    if context.invoked_subcommand:
        return
    from hazecast_store.connect import open_database
    from hazecast_store.tables import model_versions

    settings = load_settings()
    with open_database(settings).read() as connection:
        versions, served = model_versions.list_all(connection), model_versions.served(connection)
    states = {(name, version): "pinned" if pinned else "served" for name, (version, pinned) in served.items()}
    rows = [
        asdict(each)
        | {
            "trained_at": local_text(each.trained_at.replace(microsecond=0), settings.timezone),
            "data_until": local_text(each.data_until, settings.timezone),
            "skill": None if each.skill is None else round(each.skill, 3),
            "state": states.get((each.name, each.version)),
        }
        for each in versions
    ]
    if not as_json:
        rows = [
            {name: row[name] for name in ("name", "version", "state", "skill", "data_until", "simulated")}
            for row in rows
        ]
    print_rows(rows, as_json=as_json, if_empty="No model is trained yet. Run `hazecast train`.")


@models_app.command()
def pin(model: str, version: int) -> None:
    """Serve this version, also an earlier one, whatever is trained later."""
    _choose(model, version)
    print(
        f"{model} is pinned to version {version}. `hazecast models unpin {model}` lets retraining replace it."
    )


@models_app.command()
def unpin(model: str) -> None:
    """Let the next version that verifies at least as well replace the served one."""
    _choose(model, None)
    print(f"{model} is no longer pinned.")


def _choose(model: str, pinned_version: int | None) -> None:
    from hazecast_store.connect import open_database
    from hazecast_store.tables import model_versions

    with open_database(load_settings()).write(lock="models") as connection:
        versions = [each.version for each in model_versions.list_all(connection) if each.name == model]
        if not versions or pinned_version not in (None, *versions):
            raise HazecastError(f"{model!r} has no such version. `hazecast models` lists them.")
        version = pinned_version or model_versions.served(connection)[model].version
        model_versions.serve(
            connection, model, model_versions.Served(version, pinned=pinned_version is not None)
        )
