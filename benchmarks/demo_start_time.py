"""Measure how long a newcomer waits for the demo, and the memory of all its processes together.

The script starts `hazecast demo` and asks its API each second, until the current AQI and each model's
forecast are served and not stale. Persistence needs no training, so it is the baseline of the other models.
"""

import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx
import psutil

from common.options import add_steps, new_parser
from common.processes import command_line, environment, scratch_folder
from common.tables import print_header, print_row
from hazecast_cli.runtime.embedded_broker import free_port

GIVE_UP_S = 900
MODELS = ("persistence", "climatology", "rnn", "stl-convlstm-gru", "auto")


def is_served(url):
    """Tell whether the API answers with current figures for the city."""
    try:
        reply = httpx.get(url, trust_env=False, timeout=30)
    except httpx.TransportError:
        return False
    if reply.status_code != 200:
        return False
    # The current AQI has the city's figures in a field, and a forecast has them at its top level.
    body = reply.json()
    return not body.get("city", body)["stale"]


def resident_bytes(root):
    """Add up the resident memory of a process and of all its descendants."""
    total = 0
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total


def watch(demo, port):
    """Print when each reply is first served, and the peak of memory. Returns those never served."""
    awaited_paths = {"Current AQI": "aqi"} | {model: f"forecast?hours=1&model={model}" for model in MODELS}
    start_s = time.perf_counter()
    peak_bytes = 0
    while awaited_paths and demo.poll() is None and time.perf_counter() - start_s < GIVE_UP_S:
        time.sleep(1)
        peak_bytes = max(peak_bytes, resident_bytes(demo))
        for name, path in list(awaited_paths.items()):
            if is_served(f"http://127.0.0.1:{port}/v1/{path}"):
                print_row([name, round(time.perf_counter() - start_s)])
                del awaited_paths[name]
    print(f"\nPeak resident memory of all processes: {peak_bytes / 1e9:.2f} GB")
    return list(awaited_paths)


def main():
    """Run the demo in a scratch home until it serves everything."""
    parser = new_parser(__doc__)
    parser.add_argument("--history", type=Path, help="hourly files to replay in place of the made-up city")
    add_steps(parser)
    options = parser.parse_args()

    port = free_port()
    command = command_line("demo", "--port", port)
    city = "a made-up city"
    if options.history:
        command += ["--history", str(options.history)]
        city = options.history.name

    print_header(f"Demo on {city}", "Seconds until served")
    with scratch_folder() as home:
        variables = environment(home, training_steps=str(options.steps))
        with psutil.Popen(command, env=variables, stdout=subprocess.DEVNULL) as demo:
            try:
                never_served = watch(demo, port)
            finally:
                with suppress(psutil.NoSuchProcess):
                    demo.send_signal(signal.SIGINT)
    if never_served:
        sys.exit(f"Never served: {', '.join(never_served)}")


if __name__ == "__main__":
    main()
