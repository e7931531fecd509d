"""A simulated coordinator on a thread of the test."""

import threading
from contextlib import closing, contextmanager

from hazecast_simulator.coordinator import Coordinator


@contextmanager
def running_coordinator(nodes, mode=2, **options):
    stop = threading.Event()
    with closing(Coordinator(nodes, mode, **options)) as coordinator:
        thread = threading.Thread(target=coordinator.run, args=[stop])
        thread.start()
        try:
            yield coordinator
        finally:
            stop.set()
            thread.join()
