"""Handing one notice to one channel. No error text holds the channel's address, which is a secret."""

import base64
import hmac
import json
import smtplib
import ssl
from contextlib import suppress
from datetime import datetime
from email.message import EmailMessage
from email.utils import format_datetime
from urllib.parse import unquote, urlsplit

import httpx

from hazecast.errors import HazecastError
from hazecast.identifiers import printable
from hazecast.settings.notification_channel import NotificationChannel
from hazecast_ingest.notifications.messages import Notification

TIMEOUT_S = 15
# WeCom takes 2,048 bytes of text.
MAX_ROBOT_BYTES = 2_000
_MAX_REPLY_BYTES = 65_536


class DeliveryError(HazecastError):
    pass


class PartlyDeliveredError(DeliveryError):
    """Some recipients have the notice, and would get it again with each attempt."""


def send(channel: NotificationChannel, notice: Notification, now: datetime) -> None:
    try:
        if channel.kind == "email":
            _send_mail(channel, notice, now)
        else:
            _post(channel, notice, now)
    except smtplib.SMTPResponseException as error:
        raise DeliveryError(
            f"the mail server answered {error.smtp_code}; check the user, sender and to"
        ) from None
    # A ValueError comes from a host name or a password that cannot be encoded.
    except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError) as error:
        raise DeliveryError(f"{type(error).__name__}; check its url and the network") from None


def dingtalk_signature(secret: str, stamp_ms: int) -> str:
    return _signed(secret, f"{stamp_ms}\n{secret}")


def feishu_signature(secret: str, stamp_s: int) -> str:
    """Here the stamp and the secret are the key, and the message is empty."""
    return _signed(f"{stamp_s}\n{secret}", "")


def _signed(key: str, message: str) -> str:
    return base64.b64encode(hmac.digest(key.encode(), message.encode(), "sha256")).decode()


def _post(channel: NotificationChannel, notice: Notification, now: datetime) -> None:
    url, secret = (
        httpx.URL(channel.url.get_secret_value()),
        channel.secret and channel.secret.get_secret_value(),
    )
    # Feishu would obey an <at> tag in a station's name, and mention everybody.
    text = (
        f"{notice.title}\n{notice.text}".replace("<", "＜").encode()[:MAX_ROBOT_BYTES].decode(errors="ignore")
    )
    stamp_s, headers = int(now.timestamp()), {"Content-Type": "application/json"}
    body: dict[str, object] = {"msgtype": "text", "text": {"content": text}}
    if channel.kind == "webhook":
        body = {"title": notice.title, "message": notice.text, **notice.fields}
    elif channel.kind == "feishu":
        body = {"msg_type": "text", "content": {"text": text}}
        body |= {"timestamp": str(stamp_s), "sign": feishu_signature(secret, stamp_s)} if secret else {}
    elif channel.kind == "dingtalk" and secret:
        url = url.copy_merge_params(
            {"timestamp": 1000 * stamp_s, "sign": dingtalk_signature(secret, 1000 * stamp_s)}
        )
    content = json.dumps(body, ensure_ascii=False)
    if channel.kind == "webhook" and secret:
        headers["X-Hazecast-Signature"] = _signed(secret, content)
    with httpx.stream("POST", url, content=content.encode(), headers=headers, timeout=TIMEOUT_S) as reply:
        answer = next(reply.iter_bytes(_MAX_REPLY_BYTES), b"")
    if not reply.is_success:
        raise DeliveryError(f"it answered HTTP {reply.status_code}; check its url")
    if refusal := _refusal(channel, answer):
        raise DeliveryError(
            f"it answered HTTP {reply.status_code} with {refusal}; check its url, secret and keyword"
        )


def _refusal(channel: NotificationChannel, answer: bytes) -> str | None:
    """Robots report failure in the body.

    Only the code is passed on, since WeCom's text quotes the request.
    """
    fields = {}
    with suppress(ValueError, RecursionError):
        fields = parsed if isinstance(parsed := json.loads(answer), dict) else {}
    if channel.kind == "webhook":
        failed = fields.get("errcode") or False in (fields.get("ok", True), fields.get("success", True))
        return "a failure in the body" if failed else None
    code = fields.get("code" if channel.kind == "feishu" else "errcode")
    return None if code == 0 else "no status code" if code is None else f"the code {printable(str(code), 20)}"


def _send_mail(channel: NotificationChannel, notice: Notification, now: datetime) -> None:
    url, message = urlsplit(channel.url.get_secret_value()), EmailMessage()
    message["From"], message["To"], message["Date"] = (
        channel.sender,
        ", ".join(channel.to),
        format_datetime(now),
    )
    message["Subject"] = notice.title
    message.set_content(notice.text, cte="base64")
    host, tls = url.hostname or "", ssl.create_default_context()
    with (
        smtplib.SMTP_SSL(host, url.port or 465, timeout=TIMEOUT_S, context=tls)
        if url.scheme == "smtps"
        else smtplib.SMTP(host, url.port or 587, timeout=TIMEOUT_S)
    ) as server:
        if url.username:
            if url.scheme == "smtp":
                server.starttls(context=tls)  # a password never travels in clear
            server.login(unquote(url.username), unquote(url.password or ""))
        if refused := server.send_message(message):
            raise PartlyDeliveredError(f"the mail server refused {', '.join(refused)}; check to")
