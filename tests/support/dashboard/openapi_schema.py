"""Prints the API's OpenAPI schema. `make check` generates the dashboard's types from it."""

import json
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from hazecast.settings.definitions import Settings
from hazecast_api.app import create_app
from hazecast_store.connect import open_database

if __name__ == "__main__":
    with TemporaryDirectory() as home:
        settings = Settings(home=Path(home))
        with closing(open_database(settings)) as database:
            print(json.dumps(create_app(database, settings).openapi()))
