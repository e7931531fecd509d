"""The gateway's Prometheus metrics. They still answer when the uplink is down."""

from collections.abc import Iterator

from prometheus_client import REGISTRY
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from hazecast_gateway.status import StatusReporter


class _Gateway(Collector):
    def __init__(self, health: StatusReporter) -> None:
        self._health = health

    def collect(self) -> Iterator[Metric]:
        health = self._health
        gauges = {
            "outbox_reports": ("Reports that wait for a receipt.", health.outbox.waiting),
            "outbox_limit": ("The most reports that it keeps.", health.outbox.limit_reports),
            "outbox_fault": (
                "1 if the outbox is full, damaged or cannot be written.",
                bool(health.outbox_fault),
            ),
            "port_open": ("1 if the serial port is open.", health.radio.port.is_open),
            "radio_answers": ("0 if the radio answers no command.", health.vigil.radio_answers is not False),
        }
        for name, (meaning, value) in gauges.items():
            yield GaugeMetricFamily(f"hazecast_gateway_{name}", meaning, value)
        yield CounterMetricFamily(
            "hazecast_gateway_dropped_reports",
            "Reports that it had to drop.",
            health.receiver.dropped_reports,
        )
        events = CounterMetricFamily(
            "hazecast_gateway_line_events", "Packets and faults on the serial line.", labels=["kind"]
        )
        for kind, count in dict(health.receiver.counts).items():
            events.add_metric([kind], count)
        yield events


def register_metrics(health: StatusReporter) -> None:
    REGISTRY.register(_Gateway(health))
