"""The public data sets in the form that the forecaster reads."""

from contextlib import closing
from zoneinfo import ZoneInfo

from hazecast.settings.definitions import Settings
from hazecast.times import parse_time, utc_now
from hazecast_forecaster.data.load import load_panel
from hazecast_forecaster.evaluation.replay import fit_predictors
from hazecast_forecaster.models.base import TrainingOptions
from hazecast_store.connect import open_database
from hazecast_store.services import areas
from hazecast_store.tables import hourly_values

from .processes import run_hazecast, scratch_folder


def beijing_time(text):
    """Parse a date or a time in Beijing's zone."""
    return parse_time(text, ZoneInfo("Asia/Shanghai"))


def imported_panel(data_folder, *, quality_checks=False):
    """Import files into a scratch home, and return all their hours.

    Without quality checks every published value is scored, as in other work on these data sets.
    """
    with scratch_folder() as home:
        run_hazecast(home, "import", data_folder, quality_checks=str(quality_checks))
        return stored_panel(home)


def stored_panel(home):
    """Return all the hours of the city that is stored in a home."""
    settings = Settings(home=home)
    with closing(open_database(settings)) as database, database.read() as connection:
        first, end = hourly_values.pollutant_extent(connection, utc_now())
        return load_panel(connection, areas.city(connection), first, end, settings.timezone)


def hours_before(panel, end):
    """Return the part of a panel that precedes a time."""
    return panel.window(end, panel.hour_index(end))


def train_model(name, history, steps):
    """Fit a model with the default seed, and return it with its fallbacks, as `replay` takes them."""
    return fit_predictors(name, history, TrainingOptions(seed=Settings().training_seed, steps=steps))
