"""What the benchmarks share: running the real command in a scratch home, timed."""

import os
import subprocess
import sys
import time
from collections.abc import Iterable
from pathlib import Path


def command(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "hazecast_cli", *map(str, arguments)]


def environment(home: Path, **settings: str) -> dict[str, str]:
    clean = {name: value for name, value in os.environ.items() if not name.startswith("HAZECAST_")}
    return clean | {
        f"HAZECAST_{name.upper()}": value for name, value in (settings | {"home": str(home)}).items()
    }


def hazecast(home: Path, *arguments: object, **settings: str) -> tuple[str, float]:
    """Its output, and the seconds it took."""
    start_s = time.perf_counter()
    done = subprocess.run(
        command(*arguments), env=environment(home, **settings), stdout=subprocess.PIPE, text=True, check=True
    )
    return done.stdout, time.perf_counter() - start_s


def print_row(cells: Iterable[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*names: object) -> None:
    print()
    print_row(names)
    print_row("---" for _ in names)
