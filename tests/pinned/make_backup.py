"""The scenario that made `tests/formats/backup-1.zip`. Run it again only to record a new format."""

import json
import sys
from datetime import timedelta
from pathlib import Path

from tests.pinned import product, town

MODELS = ["climatology", "auto", "hazenet", "rnn", "stl-convlstm-gru"]
NOW = town.LAST_ORIGIN + timedelta(minutes=20)
LAYOUT = "# The town has no layout of its own yet.\n"


def main(backup_file):
    Path("home/layouts").mkdir(parents=True)
    Path("home/layouts/town.toml").write_text(LAYOUT)
    settings = f'city = "Milltown"\nmodels = {json.dumps(MODELS)}\nretrain_every_hours = 8760\n'
    Path("home/hazecast.toml").write_text(settings)
    with product.clock_at(NOW):
        town.import_stations()
        town.import_hours(town.FIRST_HOUR, town.LAST_ORIGIN)
        for model in MODELS:
            # Training `auto` gives a version of `hazenet` too.
            if model != "hazenet":
                product.hazecast("train", "--model", model, "--steps", 20)
        product.hazecast("models", "pin", "rnn", 1)
        product.issue_forecasts(MODELS, town.LAST_ORIGIN)
        product.hazecast("backup", backup_file)


if __name__ == "__main__":
    main(sys.argv[1])
