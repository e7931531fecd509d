"""When a long-running command stops."""

import os
import signal
import sys
import threading


def stop_on_signals() -> threading.Event:
    """Set on Ctrl-C, SIGTERM or a closed terminal."""
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # leave nohup in force
            # From a thread of its own: the main thread may hold the event's lock when the signal comes.
            signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    return stop


def stop_with_parent() -> None:
    """The supervisor holds our standard input open, so its end means that the supervisor was killed."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()
