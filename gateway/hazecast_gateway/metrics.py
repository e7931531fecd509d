"""The gateway's Prometheus metrics. Unlike the status message, they still answer when the uplink is down."""

from collections.abc import Iterator

from prometheus_client import REGISTRY
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from hazecast_gateway.status import StatusReporter


def register_metrics(reporter: StatusReporter) -> None:
    """Add the gateway's metrics to those that this process serves."""
    REGISTRY.register(_GatewayCollector(reporter))


class _GatewayCollector(Collector):
    def __init__(self, reporter: StatusReporter) -> None:
        self._reporter = reporter

    def collect(self) -> Iterator[Metric]:
        reporter = self._reporter
        yield _gauge("outbox_reports", "Reports that wait for a receipt.", reporter.outbox.waiting)
        yield _gauge("outbox_limit", "The most reports that it keeps.", reporter.outbox.limit_reports)
        yield _gauge(
            "outbox_fault",
            "1 if the outbox is full, damaged or cannot be written.",
            reporter.outbox_fault is not None,
        )
        yield _gauge("port_open", "1 if the serial port is open.", reporter.radio.port.is_open)
        yield _gauge(
            "radio_answers", "0 if the radio answers no command.", reporter.monitor.radio_answers is not False
        )
        yield CounterMetricFamily(
            "hazecast_gateway_dropped_reports",
            "Reports that it had to drop.",
            reporter.receiver.dropped_reports,
        )
        line_events = CounterMetricFamily(
            "hazecast_gateway_line_events", "Packets and faults on the serial line.", labels=["kind"]
        )
        # The counts are copied, because the reading thread changes them.
        for kind, count in dict(reporter.receiver.counts).items():
            line_events.add_metric([kind], count)
        yield line_events


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"hazecast_gateway_{name}", meaning, value)
