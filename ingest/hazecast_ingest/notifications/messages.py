"""What a notice says, and who may get it. No I/O."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from hazecast.alerts.levels import level_name
from hazecast.alerts.lifecycle import EventKind, in_force
from hazecast.i18n.catalog import Language
from hazecast.i18n.disclaimers import translate_disclaimer
from hazecast.settings.model import Settings
from hazecast.settings.notification_channel import NotificationTopic
from hazecast_store.tables.alerts import AlertEvent

# These ask for a confirmation, or announce one. They are of no use once the episode is over.
_ASKING: tuple[EventKind, ...] = ("raised", "updated", "expiring")
_ANNOUNCING: tuple[EventKind, ...] = (*_ASKING, "confirmed")
_WARNING_TITLES: dict[EventKind, tuple[str, str]] = {
    "raised": ("Proposed {level} warning, awaiting confirmation", "建议发布{level}预警（待确认）"),
    "updated": (
        "The proposed warning is now {level}, awaiting confirmation",
        "预警建议调整为{level}（待确认）",
    ),
    "cleared": ("The proposed {level} warning no longer holds", "{level}预警建议已不再成立"),
    "dismissed": ("The proposed {level} warning was dismissed", "{level}预警建议已驳回"),
    "confirmed": ("Air pollution warning: {level}", "空气污染{level}预警"),
    "withdrawn": ("The {level} air pollution warning is lifted", "空气污染{level}预警解除"),
    "expiring": (
        "The public warning ends before the episode does; {level} awaits confirmation",
        "预警将在污染过程结束前到期，建议续发{level}预警（待确认）",
    ),
    "expired": ("The {level} air pollution warning has run out", "空气污染{level}预警已到期"),
}


class Notification(NamedTuple):
    title: str
    text: str
    # For a webhook.
    fields: dict[str, object]


def topic_of(happening: AlertEvent) -> NotificationTopic:
    if happening.alert.kind == "operational":
        return "operational"
    return "public" if happening.event in ("confirmed", "withdrawn", "expired") else "proposals"


def is_outdated(happening: AlertEvent, now: datetime) -> bool:
    return happening.event in _ANNOUNCING and happening.cause.is_over(now)


def notice_of(happening: AlertEvent, settings: Settings, language: Language) -> Notification:
    alert, cause, is_zh = happening.alert, happening.cause, language == "zh"
    lines = [cause.text_zh if is_zh else cause.text]
    if alert.kind == "operational":
        title = (("Fault", "故障"), ("Resolved", "已恢复"))[happening.event == "cleared"][is_zh]
    else:
        title = _WARNING_TITLES[happening.event][is_zh].format(level=level_name(cause.level, language))
        title += f" ({alert.subject})" if alert.subject else ""
        lines += _warning_lines(happening, settings, language)
    at = happening.at.astimezone(settings.timezone)
    # Robots can be set to take only messages with a keyword, and "Hazecast" is always there.
    title = (
        f"[Hazecast{(' 模拟数据' if is_zh else ', simulated data') * cause.simulated}] "
        f"{settings.city} {title}"
    )
    fields: dict[str, object] = {
        "id": happening.key,
        "alert": alert.key,
        "topic": topic_of(happening),
        "event": happening.event,
        "rule": alert.rule,
        "subject": alert.subject or None,
        "at": at.isoformat(),
    }
    return Notification(
        " ".join(title.split()),
        "\n".join([*lines, f"{at:%Y-%m-%d %H:%M %z}"]),
        fields | cause.model_dump(mode="json"),
    )


def _warning_lines(happening: AlertEvent, settings: Settings, language: Language) -> Iterator[str]:
    alert, cause, is_zh = happening.alert, happening.cause, language == "zh"
    if happening.event in _ANNOUNCING:
        if cause.until:
            until = f"{cause.until.astimezone(settings.timezone):%Y-%m-%d %H:%M}"
            yield f"有效期至{until}。" if is_zh else f"Until {until}."
        if cause.model and (chance := cause.probability) is not None:
            yield f"概率至多{chance:.0%}。" if is_zh else f"Probability: up to {chance:.0%}."
    if happening.event in _ASKING:
        yield f"hazecast warnings confirm {alert.key}"
    elif happening.event == "cleared" and in_force(alert, happening.at):
        yield f"{'预警仍在发布中' if is_zh else 'It is still public'}: hazecast warnings withdraw {alert.key}"
    if settings.notice:
        yield translate_disclaimer(settings.notice, language)
