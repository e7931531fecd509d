"""What each kind of channel is sent. Stand-ins on loopback take the place of the outside services."""

import base64
import email
import email.policy
import hmac

import pytest
from aiosmtpd.controller import Controller

from hazecast.alerts.records import Subject
from hazecast.settings.loader import load_settings
from hazecast.settings.notification_channel import NotificationChannel
from hazecast.times import HOUR, MINUTE
from hazecast_cli.runtime.embedded_broker import free_port
from hazecast_ingest.notifications.dispatcher import deliver_due
from hazecast_ingest.notifications.messages import Notification
from hazecast_ingest.notifications.senders import MAX_ROBOT_BYTES, dingtalk_signature, feishu_signature, send
from tests.support.alerts import MIDNIGHT, episode, record_warning
from tests.support.data import listed
from tests.support.webhook import URL_SECRET, set_channels

TIMESTAMP_S = int(MIDNIGHT.timestamp())


def request_to(kind, receiver, text="Text"):
    channel = NotificationChannel(name="duty", kind=kind, url=receiver.url, secret="s3", topics=["public"])
    receiver.answers.append('{"errcode": 0, "code": 0}')
    send(channel, Notification("Title", text, {"id": 7}), MIDNIGHT)
    [request] = receiver.requests
    return request


def test_signatures_follow_the_vendors_rules():
    assert dingtalk_signature("SECexample", 1700000000000) == "uroalHrWHORz59talE1o26b8HuX2kOp8WlAN91F9Pj0="
    assert feishu_signature("example", 1700000000) == "IDYtqgwsyU5irwQ/8nvd4ncBjc/KPCpVGkxbLfWDsyg="


def test_a_webhook_gets_the_fields_and_a_signature_of_the_body(receiver):
    request = request_to("webhook", receiver, "<b>橙色")
    assert request.body == {"title": "Title", "message": "<b>橙色", "id": 7}
    signature = base64.b64decode(request.headers["X-Hazecast-Signature"])
    assert signature == hmac.digest(b"s3", request.content, "sha256")


def test_dingtalk_is_signed_in_the_query(receiver):
    request = request_to("dingtalk", receiver)
    assert request.body == {"msgtype": "text", "text": {"content": "Title\nText"}}
    assert request.query == {
        "key": [URL_SECRET],
        "timestamp": [str(1000 * TIMESTAMP_S)],
        "sign": [dingtalk_signature("s3", 1000 * TIMESTAMP_S)],
    }


def test_feishu_is_signed_in_the_body(receiver):
    assert request_to("feishu", receiver).body == {
        "msg_type": "text",
        "content": {"text": "Title\nText"},
        "timestamp": str(TIMESTAMP_S),
        "sign": feishu_signature("s3", TIMESTAMP_S),
    }


def test_wecom_is_not_signed_and_gets_no_more_than_it_takes(receiver):
    request = request_to("wecom", receiver, "霾" * 1000)
    assert request.query == {"key": [URL_SECRET]}
    assert MAX_ROBOT_BYTES - 3 < len(request.body["text"]["content"].encode()) <= MAX_ROBOT_BYTES


@pytest.mark.parametrize("kind", ["dingtalk", "wecom", "feishu"])
def test_a_name_cannot_make_a_robot_mention_everybody(receiver, kind):
    assert "＜at user_id" in request_to(kind, receiver, '<at user_id="all">').content.decode()


class Mailbox(list):
    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("gone"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


class HesitantMailbox(Mailbox):
    """Keeps its first mail, but tells the sender to try again."""

    async def handle_DATA(self, server, session, envelope):
        answer = await super().handle_DATA(server, session, envelope)
        return "451 Try again" if len(self) == 1 else answer


def test_a_mail_keeps_its_id_and_date_when_it_is_sent_again(database, monkeypatch):
    port = free_port()
    addresses = {"sender": "air@city.example", "to": ["duty@city.example"]}
    set_channels(monkeypatch, {"kind": "email", "url": f"smtp://127.0.0.1:{port}"} | addresses)
    record_warning(database, episode(), subject=Subject("haze", "east"))
    record_warning(database, episode(), subject=Subject("haze", "west"))
    mailbox = HesitantMailbox()
    server = Controller(mailbox, hostname="127.0.0.1", port=port)
    server.start()
    try:
        for hours in range(3):
            deliver_due(database, load_settings(), MIDNIGHT + hours * HOUR)
    finally:
        server.stop()

    first, again, other = sorted(mailbox, key=lambda mail: mail["Subject"])
    assert first.items() == again.items()
    assert first["Message-ID"] != other["Message-ID"]
    assert first["Message-ID"].endswith("@city.example>")
    assert (first["Date"].datetime, first["Auto-Submitted"]) == (MIDNIGHT, "auto-generated")
    assert [name for name, header in first.items() if header.defects] == []


def test_mail_waits_for_its_server_and_a_refused_address_brings_the_others_no_copy(
    database, hazecast, monkeypatch
):
    port = free_port()
    addresses = {"sender": "air@city.example", "to": ["duty@city.example", "gone@city.example"]}
    set_channels(
        monkeypatch, {"kind": "email", "url": f"smtp://127.0.0.1:{port}", "language": "zh"} | addresses
    )
    record_warning(database, episode(), subject=Subject("haze", "a\nBcc: x@y"))
    deliver_due(database, load_settings(), MIDNIGHT)

    mailbox = Mailbox()
    server = Controller(mailbox, hostname="127.0.0.1", port=port)
    server.start()
    try:
        for now in (MIDNIGHT + MINUTE, MIDNIGHT + HOUR):
            deliver_due(database, load_settings(), now)
    finally:
        server.stop()

    [mail] = mailbox
    assert "橙色" in mail["Subject"]
    assert "2天日AQI高于200" in mail.get_content()
    assert mail["Bcc"] is None
    assert "refused gone@city.example" in listed(hazecast, "notices", "list")[0]["error"]
