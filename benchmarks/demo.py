"""How long a newcomer waits for the demo, and the memory of all its processes.

Usage: python benchmarks/demo.py [HISTORY_FOLDER]
"""

import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import psutil
from harness import command, environment, print_header, print_row

from hazecast_cli.runtime.embedded_broker import free_port

GIVE_UP_S = 900
MODELS = ("persistence", "climatology", "rnn", "stl-convlstm-gru", "auto")


def is_served(url: str) -> bool:
    with suppress(httpx.TransportError):
        reply = httpx.get(url, trust_env=False, timeout=30)
        return reply.status_code == 200 and not reply.json().get("city", reply.json())["stale"]
    return False


def resident_bytes(root: psutil.Process) -> int:
    total = 0
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total


def main(history: str = "") -> None:
    port = free_port()
    waiting = {"Current AQI": "aqi"} | {name: f"forecast?hours=1&model={name}" for name in MODELS}
    print_header(f"Demo on {Path(history).name or 'a made-up city'}", "Seconds until served")
    with TemporaryDirectory() as folder:
        arguments = command("demo", "--port", port, *(["--history", history] if history else []))
        start_s, peak_bytes = time.perf_counter(), 0
        with psutil.Popen(arguments, env=environment(Path(folder)), stdout=subprocess.DEVNULL) as demo:
            while waiting and demo.poll() is None and time.perf_counter() - start_s < GIVE_UP_S:
                time.sleep(1)
                peak_bytes = max(peak_bytes, resident_bytes(demo))
                for name, path in list(waiting.items()):
                    if is_served(f"http://127.0.0.1:{port}/v1/{path}"):
                        print_row([name, round(time.perf_counter() - start_s)])
                        del waiting[name]
            demo.send_signal(signal.SIGINT)
    print(f"\nPeak resident memory of all processes: {peak_bytes / 1e9:.2f} GB")
    sys.exit(f"Never served: {', '.join(waiting)}" if waiting else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
