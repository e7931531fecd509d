"""`node check`: watching a check until its verdict, and trying the last hop as a client of the API would."""

import secrets
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from urllib.parse import quote

import httpx

from hazecast.health.node_check import Step, verdict
from hazecast.settings.loader import load_settings
from hazecast.settings.model import Settings
from hazecast.times import utc_now
from hazecast_api import checks
from hazecast_api.context import Context
from hazecast_api.schemas.readings import Latest
from hazecast_cli.output import note
from hazecast_cli.session import current_actor
from hazecast_store.connect import open_database
from hazecast_store.db.engine import Database
from hazecast_store.services import system_status
from hazecast_store.tables import tokens

POLL_EVERY_S = 0.5
API_TIMEOUT_S = 10
_MARKS = {"ok": "ok  ", "warning": "warn", "failed": "FAIL", "waiting": "... "}


def check_node(address: str, gateway_id: str | None, api_url: str | None, *, as_json: bool) -> bool:
    settings, by, awaited = load_settings(), current_actor(), set()
    with closing(open_database(settings)) as database:
        with database.write() as connection:
            check = checks.begin(
                Context(connection, settings, by.now, settings.standard), address, by, gateway_id
            )
        while check.id and check.verdict == "waiting":
            for step in check.steps:
                if step.state == "waiting" and step.hop not in awaited:
                    awaited.add(step.hop)
                    note(step.text)
            time.sleep(POLL_EVERY_S)
            with database.read() as connection:
                check = checks.progress(Context(connection, settings, utc_now(), settings.standard), check.id)
        if check.verdict == "passed" and check.station:
            check.steps.append(_api_hop(database, settings, check, check.station, api_url))
    check.verdict = verdict(check.steps)
    if as_json:
        print(check.model_dump_json(indent=2))
    else:
        for step in check.steps:
            print(f"{_MARKS[step.state]} {step.hop:<8} {step.text}")
        failed = next((step.hop for step in check.steps if step.state == "failed"), None)
        print(f"FAILED: {address}, at the {failed} hop." if failed else f"PASSED: {address} works.")
    return check.verdict == "passed"


def _api_hop(
    database: Database, settings: Settings, check: checks.Check, station_id: str, url: str | None
) -> Step:
    with database.read() as connection:
        url = url or system_status.running_api_url(connection, utc_now())
    if not url:
        return Step(hop="api", state="failed", text="No API runs on this database. Start `hazecast api`.")
    try:
        with _read_token(database, settings) as headers:
            route = f"{url.rstrip('/')}/v1/stations/{quote(station_id, safe='')}/latest"
            reply = httpx.get(route, headers=headers, timeout=API_TIMEOUT_S, trust_env=False)
        if check.is_visible_in(Latest.model_validate_json(reply.raise_for_status().content)):
            return Step(hop="api", state="ok", text=f"Visible at {route}")
        fault = "does not show the node's new reading. Check that it uses this database"
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        fault = (
            f"did not give the station's readings ({type(error).__name__}). Check that it runs, or give --api"
        )
    return Step(hop="api", state="failed", text=f"The API at {url} {fault}.")


@contextmanager
def _read_token(database: Database, settings: Settings) -> Iterator[dict[str, str]]:
    """One that lasts for this request, where reads need one."""
    if settings.public_reads:
        yield {}
        return
    name = f"node-check-{secrets.token_hex(4)}"
    with database.write() as connection:
        token = tokens.create(connection, name, ["read"], utc_now())
    try:
        yield {"Authorization": f"Bearer {token}"}
    finally:
        with database.write(lock="tokens") as connection:
            tokens.revoke(connection, name)
