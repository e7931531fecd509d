"""Reading the TOML files that users edit by hand."""

import tomllib
from pathlib import Path
from typing import Any

from hazecast.errors import HazecastError


def read_toml(path: Path) -> dict[str, Any]:
    """Read a TOML file, with or without the byte order mark that Windows editors add."""
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise HazecastError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise HazecastError(f'{path} is not valid TOML: {error}. Write lines like name = "text".') from None
