"""Count the reports that are lost or counted twice while every part of the system is killed or cut off.

Simulated nodes send through two real gateways, which both hear some of them, and on through Mosquitto and
ingest to TimescaleDB. Files are imported meanwhile, and faults strike in a seeded order. The readings and
the hourly values are then compared with what was sent. The script fails if any differs.
"""

import random
import shlex
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack
from functools import partial

import psycopg

from common.options import add_number, add_server, new_parser
from common.postgres import hours_are_up_to_date, query, scratch_database
from common.processes import running_radio, scratch_folder, scratch_services, wait_until
from common.simulated_city import create_stations
from hazecast_simulator.faults import ActiveFaults
from hazecast_simulator.radio.coordinator import SimulatedCoordinator
from soak.comparison import compare, notices_damage
from soak.imports import Imports
from soak.nodes import NODE_COUNT, Fleet
from soak.system import FailingSystem

LONG_SILENCE_S = 60
FAULTS_PER_IMPORT = 20
# A fault waits until all that was released this many faults before it is stored. So faults overlap, and
# reports are always on their way, but the system is never down for good.
MAX_FAULTS_AHEAD = 25
# Waiting this long for the store means that reports are lost, and the comparison says how many.
STALLED_AFTER_S = 300
FAULTS_PER_PROGRESS_LINE = 25
SHOWN_EXAMPLES = 10


class Soak:
    """One run: the nodes and the imports against the failing system."""

    def __init__(self, system, fleet, imports, url):
        self._system = system
        self._fleet = fleet
        self._imports = imports
        self._url = url

    def run(self, plan):
        """Release a share of the reports before each fault, and then wait until everything is stored."""
        began_s = time.monotonic()
        self._wait(self._system.gateways_know_server)
        for step, (_, strike) in enumerate(plan):
            self._fleet.release(self._share(step + 1, len(plan)))
            self._imports.released = step // FAULTS_PER_IMPORT + 1
            self._wait(partial(self._has_stored, max(self._share(step - MAX_FAULTS_AHEAD, len(plan)), 1)))
            strike()
            if step % FAULTS_PER_PROGRESS_LINE == 0:
                print(
                    f"Fault {step + 1} of {len(plan)}, after {time.monotonic() - began_s:.0f} s", flush=True
                )
        self._fleet.release(self._fleet.samples_per_node)
        self._wait(self._has_settled)

    def _share(self, step, step_count):
        return self._fleet.samples_per_node * step // (step_count + 1)

    def _wait(self, is_done):
        def keep_going_and_check():
            self._system.keep_running()
            self._imports.keep_going()
            try:
                return is_done()
            except psycopg.OperationalError:
                return False

        wait_until(keep_going_and_check, STALLED_AFTER_S, every_s=0.5)

    def _has_stored(self, samples_per_node):
        statement = "SELECT count(*) FROM node_states WHERE stored >= %s"
        [(node_count,)] = query(self._url, statement, samples_per_node)
        return node_count >= NODE_COUNT

    def _has_settled(self):
        """Tell whether nothing is on its way any more, not even a second copy."""
        return (
            all(node.finished for node in self._fleet.nodes)
            and self._imports.finished == self._imports.released
            and self._system.outboxes_are_empty()
            and hours_are_up_to_date(self._url)
        )


def plan_faults(system, options, generator):
    """Return named faults in a shuffled order: one long silence, and the short kinds equally often."""
    kinds = system.short_faults()
    if options.crash_database:
        crash_command = shlex.split(options.crash_database)
        kinds["database killed"] = partial(subprocess.run, crash_command, check=True, capture_output=True)
    plan = (list(kinds.items()) * options.faults)[: options.faults - 1]
    plan.append((f"uplink silent for {LONG_SILENCE_S} s", partial(system.silence_uplink, LONG_SILENCE_S)))
    generator.shuffle(plan)
    return plan


def start_radios(fleet, stack):
    """Run a coordinator for each gateway. Some packets come twice, and some after noise."""
    radio_by_gateway = {}
    for gateway, nodes in fleet.heard_by_gateway.items():
        coordinator = SimulatedCoordinator(nodes)
        coordinator.mesh.faults = ActiveFaults(retry_share=0.02, noise_share=0.02)
        radio_by_gateway[gateway] = stack.enter_context(running_radio(coordinator))
    return radio_by_gateway


def soak(url, fleet, options):
    """Run the soak and print its faults. Return its imports, and whether it came to its end."""
    generator = random.Random(options.seed)
    with ExitStack() as stack:
        radio_by_gateway = start_radios(fleet, stack)
        # The made-up values would be flagged, and a flagged hour shows no value to compare.
        services = stack.enter_context(scratch_services(quality_checks="false"))
        system = FailingSystem(services, url, radio_by_gateway, generator)
        imports = Imports(services, system.relayed_url, end=fleet.start)
        plan = plan_faults(system, options, generator)
        try:
            Soak(system, fleet, imports, url).run(plan)
        except TimeoutError:
            print(f"Nothing settled within {STALLED_AFTER_S} s. The services' logs end with:")
            for name in services.processes:
                print(f"{name}:\n{services.log(name)[-1500:]}")
            return imports, False
    fault_counts = Counter(name for name, _ in plan)
    print(", ".join(f"{count} × {name}" for name, count in fault_counts.items()))
    print(f"{imports.finished} files imported; faults broke off {imports.broken_off} attempts")
    return imports, True


def main():
    """Run the benchmark in a scratch database."""
    parser = new_parser(__doc__)
    add_server(parser)
    add_number(parser, "--reports", 1_000_000, "reports of all nodes together, at least 1,500")
    add_number(parser, "--faults", 500, "faults")
    add_number(parser, "--seed", 0, "seed of the faults' order and lengths")
    parser.add_argument("--crash-database", help="a command that kills the server and starts it again")
    options = parser.parse_args()

    fleet = Fleet(options.reports)
    with scratch_database(options.server_url) as url, scratch_folder() as home:
        create_stations(url, home, NODE_COUNT)
        imports, has_ended = soak(url, fleet, options)
        tally = compare(url, fleet, imports)
        print(tally, *tally.examples[:SHOWN_EXAMPLES], sep="\n")
        if not has_ended or not tally.is_clean:
            sys.exit("FAILED: the store differs from what was sent, or the run stalled.")
        if tally.copies == 0:
            sys.exit("FAILED: the gateways did not overlap.")
        if not notices_damage(url, fleet):
            sys.exit("FAILED: the comparison missed damage that was done on purpose.")
    print("PASSED")


if __name__ == "__main__":
    main()
