"""The simulated nodes, and what they send. Each has a backlog of one sample a minute."""

from collections import deque
from datetime import timedelta

from common.simulated_city import address_of
from hazecast.settings.definitions import Settings
from hazecast.times import HOUR, MINUTE, hour_start, utc_now
from hazecast_simulator.sensor_node import SimulatedNode

INTERVAL_S = 60
SAMPLES_PER_HOUR = 60
# Nodes that are this impatient lose little time after a fault, and send many repeats.
RESEND_AFTER = timedelta(seconds=1)
# Each gateway has so many nodes to itself, and both hear the shared ones.
NODES_OF_ONE_GATEWAY = 10
SHARED_NODES = 5
NODE_COUNT = 2 * NODES_OF_ONE_GATEWAY + SHARED_NODES


def values_of(node_number, sequence):
    """Return what a node measures. It always rains, so a sample too many or too few changes its hour."""
    return {"pm25": 20 + (7 * sequence + node_number) % 131, "precipitation": (1 + sequence % 3) / 10}


class HeldNode(SimulatedNode):
    """A node that pauses when `released` of its samples have been acknowledged."""

    def __init__(self, number, samples):
        super().__init__(address_of(number), INTERVAL_S, samples)
        self.number = number
        self.resend_after = RESEND_AFTER
        self.released = 0
        self.listener = None

    def is_caught_up(self, now):
        while self.listener and self.listener.answers:
            self.receive(self.listener.answers.popleft())
        return self.acknowledged >= self.released or super().is_caught_up(now)

    def payloads_due(self, now, battery_v):
        for payload in super().payloads_due(now, battery_v):
            if self.listener:
                self.listener.payloads.append(payload)
            yield payload


class Listener:
    """Stands for a node in a second coordinator's mesh. That one hears all it sends, and can answer it."""

    def __init__(self, node):
        self.address = node.address
        self.name = node.name
        # Each coordinator has its own thread, so all that passes between them goes through these queues.
        self.payloads = deque()
        self.answers = deque()
        node.listener = self

    def is_caught_up(self, now):
        return not self.payloads

    def payloads_due(self, now, battery_v):
        while self.payloads:
            yield self.payloads.popleft()

    def receive(self, data):
        self.answers.append(data)


class Fleet:
    """All nodes. Their samples end before the running hour, so each of their hours gets its values."""

    def __init__(self, report_count):
        self.samples_per_node = report_count // NODE_COUNT
        hour_count = self.samples_per_node // SAMPLES_PER_HOUR + 1
        self.start = hour_start(utc_now(), Settings().timezone) - hour_count * HOUR
        self.nodes = [HeldNode(number, self._samples(number)) for number in range(NODE_COUNT)]
        of_roof = self.nodes[:NODES_OF_ONE_GATEWAY]
        of_tower = self.nodes[NODES_OF_ONE_GATEWAY:-SHARED_NODES]
        shared = self.nodes[-SHARED_NODES:]
        self.heard_by_gateway = {"roof": of_roof + shared, "tower": of_tower + list(map(Listener, shared))}

    def release(self, sample_count):
        """Let each node send until so many of its samples are acknowledged."""
        for node in self.nodes:
            node.released = sample_count

    def _samples(self, node_number):
        for sequence in range(self.samples_per_node):
            # In the middle of its minute, a sample stays in its hour although the gateways' clocks differ.
            yield self.start + (sequence + 0.5) * MINUTE, values_of(node_number, sequence)
