"""Telling a long-running command when to stop."""

import os
import signal
import sys
import threading


def stop_on_signals() -> threading.Event:
    """Return an event that is set on Ctrl-C, on SIGTERM, or when the terminal closes."""
    stop = threading.Event()

    def request_stop(*_: object) -> None:
        # The main thread may hold the event's lock when the signal interrupts it, so another sets the event.
        threading.Thread(target=stop.set).start()

    signal.signal(signal.SIGINT, request_stop)
    signal.signal(signal.SIGTERM, request_stop)
    runs_under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    if not runs_under_nohup:
        signal.signal(signal.SIGHUP, request_stop)
    return stop


def stop_with_parent() -> None:
    """Stop this process if its supervisor is killed.

    The supervisor holds our standard input open and never writes to it, so a read returns only at its death.
    """

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()
