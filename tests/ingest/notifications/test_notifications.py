"""Operational alerts, and notices to local stand-ins for the outside services."""

import email
import email.policy
import json
import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
from aiosmtpd.controller import Controller

from hazecast.alerts.records import Cause, Subject
from hazecast.settings.loader import load_settings
from hazecast.times import DAY, HOUR
from hazecast_cli.runtime.embedded_broker import free_port
from hazecast_forecaster.data.load import training_history
from hazecast_forecaster.inference.issue import Issuer
from hazecast_forecaster.training.train import train, training_options
from hazecast_ingest.alerts.monitor import HealthMonitor
from hazecast_ingest.notifications.dispatcher import deliver_due
from hazecast_ingest.notifications.senders import dingtalk_signature, feishu_signature
from hazecast_store.services import alerts
from hazecast_store.services.context import Actor
from tests.support.data import BEIJING, CLEAN_AIR, at, listed, report, steady, store_hours, tell

NOW = at("2026-06-01T10:00")
MINUTE = timedelta(minutes=1)
NODES = [f"0013A2000000000{index}" for index in range(3)]


@pytest.fixture
def robot():
    """It answers with the first of `answers`, always under HTTP 200."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.requests.append(
                (
                    parse_qs(urlsplit(self.path).query),
                    json.loads(self.rfile.read(int(self.headers["Content-Length"]))),
                )
            )
            self.send_response(200)
            self.end_headers()
            self.wfile.write(server.answers.pop(0).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.answers, server.url = (
            [],
            [],
            f"http://127.0.0.1:{server.server_port}/send?key=TOPSECRET",
        )
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def set_channel(monkeypatch, **fields):
    monkeypatch.setenv(
        "HAZECAST_CHANNELS", json.dumps([{"name": "duty", "topics": ["proposals", "public"]} | fields])
    )


def propose(database, place=""):
    cause = Cause(
        level="orange",
        text="Two days above 200.",
        text_zh="连续两天高于200。",
        onset=NOW,
        until=NOW + 48 * HOUR,
    )
    with database.write(lock="alerts") as connection:
        alerts.record_findings(
            connection, "warning", {Subject("haze", place): cause}, NOW, was_judged=lambda _: True, hold=HOUR
        )


def fault(database, rule, subject=""):
    found = {Subject(rule, subject): Cause(level="notice", text="", text_zh="")}
    with database.write(lock="alerts") as connection:
        alerts.record_findings(connection, "operational", found, NOW, was_judged=lambda _: False, hold=HOUR)


def test_signatures_follow_the_vendors_rules():
    assert dingtalk_signature("SECexample", 1700000000000) == "uroalHrWHORz59talE1o26b8HuX2kOp8WlAN91F9Pj0="
    assert feishu_signature("example", 1700000000) == "IDYtqgwsyU5irwQ/8nvd4ncBjc/KPCpVGkxbLfWDsyg="


@pytest.mark.parametrize(
    ("kind", "failure", "success"),
    [
        ("dingtalk", '{"errcode": 310000}', '{"errcode": 0}'),
        ("wecom", '{"errcode": 93000, "errmsg": "bad url TOPSECRET"}', '{"errcode": 0}'),
        ("feishu", "<html>a proxy's page</html>", '{"code": 0}'),
        ("webhook", '{"ok": false}', ""),
    ],
)
def test_a_failure_under_http_200_is_tried_again_until_it_is_delivered_once(
    database, hazecast, robot, monkeypatch, caplog, kind, failure, success
):
    set_channel(monkeypatch, kind=kind, url=robot.url, secret="s3", language="zh")
    robot.answers += [failure, success]
    propose(database, '<at user_id="all">')
    for seconds, sent in ((0, 1), (5, 1), (11, 2), (3600, 2)):  # nothing is kept between calls but the store
        deliver_due(database, load_settings(), NOW + timedelta(seconds=seconds))
        assert len(robot.requests) == sent
        assert "TOPSECRET" not in caplog.text + hazecast("notices", "list").out
    query, body = robot.requests[1]
    stamp_s, text = int(NOW.timestamp()) + 11, json.dumps(body, ensure_ascii=False)
    assert ("橙色" in text, "<at" in text, query["key"]) == (True, kind == "webhook", ["TOPSECRET"])
    assert query.get("sign") == ([dingtalk_signature("s3", 1000 * stamp_s)] if kind == "dingtalk" else None)
    assert body.get("sign") == (feishu_signature("s3", stamp_s) if kind == "feishu" else None)
    assert [(each["attempts"], each["error"]) for each in listed(hazecast, "notices", "list")] == [(2, None)]


def test_a_public_channel_hears_only_of_what_a_person_confirmed(any_database, database, robot, monkeypatch):
    set_channel(monkeypatch, kind="webhook", url=robot.url, topics=["public"])
    robot.answers += [""] * 2
    propose(database)
    deliver_due(database, load_settings(), NOW)
    with database.write(lock="alerts") as connection:
        for decision in ("confirm", "withdraw"):
            alerts.decide(connection, 1, decision, None, Actor("officer", NOW))
    for _ in range(3):
        deliver_due(database, load_settings(), NOW)
    assert [body["event"] for _, body in robot.requests] == ["confirmed", "withdrawn"]


def test_warnings_go_first_with_their_end_and_never_after_it(
    any_database, database, hazecast, robot, monkeypatch
):
    set_channel(monkeypatch, kind="webhook", url=robot.url, topics=["proposals", "public", "operational"])
    robot.answers += [""] * 2
    fault(database, "x")
    propose(database)
    deliver_due(database, load_settings(), NOW)
    with database.write(lock="alerts") as connection:
        alerts.decide(connection, 2, "confirm", None, Actor("officer", NOW + DAY))
    deliver_due(database, load_settings(), NOW + 2 * DAY)
    [(_, body)] = robot.requests
    assert "Until 2026-06-03 10:00." in body["message"]
    assert "not an official publication" in body["message"]
    newest = listed(hazecast, "notices", "list")[0]
    assert ("out of date" in newest["error"], newest["next_at"]) == (True, None)


def test_a_channel_with_a_bad_host_name_blocks_no_other(database, hazecast, robot, monkeypatch):
    mail = {"kind": "email", "url": "smtp://127.0.0..1", "sender": "a@b.example", "to": ["a@b.example"]}
    hook = {"kind": "webhook", "url": robot.url}
    channels = [
        each | {"name": f"c{n}", "topics": ["proposals"]} for n, each in enumerate([mail, hook, mail])
    ]
    monkeypatch.setenv("HAZECAST_CHANNELS", json.dumps(channels))
    robot.answers += [""]
    propose(database)
    deliver_due(database, load_settings(), NOW)
    assert [bool(each["error"]) for each in listed(hazecast, "notices", "list")] == [True, False, True]
    assert len(robot.requests) == 1


class Mailbox(list):
    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("gone"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


def test_mail_waits_for_its_server_and_a_refused_address_brings_the_others_no_copy(
    database, hazecast, monkeypatch
):
    mailbox, port = Mailbox(), free_port()
    set_channel(
        monkeypatch,
        kind="email",
        url=f"smtp://127.0.0.1:{port}",
        sender="air@city.example",
        to=["duty@city.example", "gone@city.example"],
        language="zh",
    )
    propose(database, "a\nBcc: x@y")
    assert "check its url" in hazecast("notices", "test", "duty", code=1).err
    deliver_due(database, load_settings(), NOW)
    server = Controller(mailbox, hostname="127.0.0.1", port=port)
    server.start()
    try:
        for now in (NOW + MINUTE, NOW + HOUR):
            deliver_due(database, load_settings(), now)
    finally:
        server.stop()
    [message] = mailbox
    assert "refused gone@city.example" in listed(hazecast, "notices", "list")[0]["error"]
    assert ("橙色" in message["Subject"], "连续两天" in message.get_content(), message["Bcc"]) == (
        True,
        True,
        None,
    )


@pytest.fixture
def minutes(database, hazecast):
    """Lets minutes pass, in each of which the given nodes report. Returns the alerts that are open then."""
    hazecast("station", "add", "east")
    for node in NODES:
        hazecast("node", "place", node, "east", "--since", "2026-01-01")
    lookout, now = HealthMonitor(database, load_settings(), NOW), [NOW]

    def let_pass(count, values_by_node):
        for _ in range(count):
            now[0] += MINUTE
            if values_by_node:
                tell(database, "status", {"online": True, "sent_at": now[0].isoformat()}, now[0])
                reports = [
                    report(now[0], values, node=node, interval_s=60)
                    for node, values in values_by_node.items()
                ]
                tell(database, "reports", {"reports": reports}, now[0])
            lookout.check_network(now[0])
        with database.read() as connection:
            return {each.subject for each in alerts.list_open(connection, "operational")}

    return let_pass


def test_a_silent_gateway_is_one_alert_and_a_silent_node_another(minutes, hazecast):
    well = {node: {"pm25": 5} for node in NODES}
    assert minutes(7, well) == set()
    assert minutes(10, {}) == {("silent-gateway", "roof")}
    assert minutes(12, well) == set()
    del well[NODES[0]]
    assert minutes(7, well) == {("silent-node", NODES[0])}
    assert len(listed(hazecast, "alerts", "--all")) == 2


def test_a_pinned_sensor_and_a_low_battery_call_for_a_visit_unless_in_maintenance(minutes, hazecast):
    hazecast("node", "maintenance", NODES[2], "--since", "2026-01-01")
    values = {
        NODES[0]: {"pm25": 999.9, "pm10": 1999.9},
        NODES[1]: {"pm25": 5, "battery": 2.6},
        NODES[2]: {"battery": 2},
    }
    assert minutes(2, values) == {("bad-values", NODES[0]), ("low-battery", NODES[1])}


@pytest.mark.parametrize("has_run", [True, False])
def test_forecasts_that_stop_or_never_begin_while_data_comes(database, minutes, has_run):
    store_hours(database, {"east": steady(NOW - 9 * HOUR, 9, CLEAN_AIR)})
    if has_run:
        Issuer(database, load_settings(), lambda: NOW - 3 * HOUR).issue_due()
    assert ("stale-forecasts", "") in minutes(6, {node: {"pm25": 5} for node in NODES})


def test_training_that_never_ends_is_noticed_and_a_mended_failure_clears(database, minutes):
    def train_at(moment):
        with database.read() as connection:
            history = training_history(connection, NOW, BEIJING)
            training = training_options(connection, load_settings(), history.end, lambda _: None)
        list(train(database, "climatology", history, training, lambda: moment))

    well = {node: {"pm25": 5} for node in NODES}
    store_hours(database, {"east": steady(NOW - 30 * DAY, 30 * 24, CLEAN_AIR)})
    train_at(NOW - 3 * DAY)
    Issuer(database, load_settings(), lambda: NOW).issue_due()
    for model in ("climatology", "lstm"):  # the second is not in use
        fault(database, "failed-training", model)
    assert minutes(6, well) == {("stale-model", "climatology"), ("failed-training", "climatology")}
    train_at(NOW + 6 * MINUTE)
    assert minutes(11, well) == set()
