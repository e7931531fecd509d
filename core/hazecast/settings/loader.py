"""Loading the settings: `hazecast.toml` in the home folder, overridden by `HAZECAST_*` variables."""

import os
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from hazecast.errors import HazecastError, describe_invalid
from hazecast.settings.home_files import SETTINGS_FILE
from hazecast.settings.model import DEFAULT_HOME, Settings
from hazecast.toml_file import read_toml

ENV_PREFIX = "HAZECAST_"


def load_settings() -> Settings:
    from_environment = {
        name: value for name in Settings.model_fields if (value := os.environ.get(ENV_PREFIX + name.upper()))
    }
    path = Path(from_environment.get("home", DEFAULT_HOME)).expanduser() / SETTINGS_FILE
    try:
        return Settings.model_validate(_read_file(path) | from_environment)
    except ValidationError as error:
        name = str(error.errors()[0]["loc"][0])
        where = f"the variable {ENV_PREFIX}{name.upper()}" if name in from_environment else str(path)
        if name not in Settings.model_fields:
            known = ", ".join(Settings.model_fields)
            raise HazecastError(f"{where} has the unknown setting {name!r}. Use one of: {known}.") from None
        hint = " Use a name such as Asia/Shanghai." if name == "timezone" else ""
        raise HazecastError(f"Bad setting, {describe_invalid(error)}.{hint} Correct it in {where}.") from None


def _read_file(path: Path) -> dict[str, Any]:
    content = read_toml(path) if path.exists() else {}
    if "home" in content:
        raise HazecastError(f"{path} cannot move its own folder. Remove 'home' and set {ENV_PREFIX}HOME.")
    return content
