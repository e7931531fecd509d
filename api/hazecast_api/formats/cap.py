"""Public warnings as OASIS Common Alerting Protocol 1.2, in an Atom feed. The order of elements is fixed."""

from collections.abc import Sequence
from datetime import datetime
from xml.etree.ElementTree import Element, SubElement, tostring

from hazecast.alerts.levels import level_name
from hazecast.alerts.lifecycle import AlertLevel, Cause
from hazecast.i18n.disclaimers import translate_disclaimer
from hazecast_api.context import Context
from hazecast_store.tables.alerts import AlertEvent

ATOM, CAP = "application/atom+xml", "application/cap+xml"
_SEVERITY: dict[AlertLevel, str] = {
    "notice": "Minor",
    "yellow": "Moderate",
    "orange": "Severe",
    "red": "Extreme",
}


def message(happening: AlertEvent, published: Sequence[AlertEvent], context: Context) -> bytes:
    settings, cause = context.settings, happening.cause
    earlier = [
        each for each in published if each.alert.key == happening.alert.key and each.key < happening.key
    ]
    is_update = bool(earlier) and earlier[-1].event == "confirmed"
    alert = Element("alert", xmlns="urn:oasis:names:tc:emergency:cap:1.2")
    _add(
        alert,
        identifier=_identifier(happening, context),
        sender=settings.cap_sender,
        sent=_time(happening.at, context),
        status="Exercise" if cause.simulated else "Actual",
        msgType="Cancel" if happening.event == "withdrawn" else "Update" if is_update else "Alert",
        scope="Public",
        note="Simulated data." if cause.simulated else None,
        references=" ".join(
            f"{settings.cap_sender},{_identifier(each, context)},{_time(each.at, context)}"
            for each in earlier
            if is_update
        ),
    )
    for language, event, text in (
        ("en-US", "Air pollution", cause.text),
        ("zh-CN", "空气污染", cause.text_zh),
    ):
        info = SubElement(alert, "info")
        is_ahead = cause.onset is not None and cause.onset > happening.at
        _add(
            info,
            language=language,
            category="Env",
            event=event,
            urgency="Past" if happening.event == "withdrawn" else "Future" if is_ahead else "Immediate",
            severity=_SEVERITY[cause.level],
            certainty=_certainty(cause),
            onset=_time(cause.onset, context) if cause.onset else None,
            expires=_time(cause.until, context) if cause.until else None,
            headline=_headline(happening, zh=language == "zh-CN"),
            description=f"{text} {translate_disclaimer(settings.notice, language[:2])}".strip(),
        )
        _add(SubElement(info, "area"), areaDesc=happening.alert.subject or settings.city or "The city")
    return _document(alert)


def feed(published: Sequence[AlertEvent], context: Context, base_url: str) -> bytes:
    root = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    updated = published[-1].at if published else context.now.replace(minute=0, second=0)
    _add(
        root,
        id=f"{base_url}feed",
        title=f"{context.settings.city} air pollution warnings".strip(),
        updated=_time(updated, context),
    )
    _add(SubElement(root, "author"), name=context.settings.cap_sender)
    SubElement(root, "link", rel="self", href=f"{base_url}feed")
    for each in reversed({each.alert.key: each for each in published}.values()):
        if each.cause.until and each.cause.until > context.now:
            entry, url = SubElement(root, "entry"), f"{base_url}cap/{each.key}"
            _add(
                entry,
                id=url,
                title=_headline(each, zh=False),
                updated=_time(each.at, context),
                summary=each.cause.text,
            )
            SubElement(entry, "link", rel="alternate", type=CAP, href=url)
    return _document(root)


def _certainty(cause: Cause) -> str:
    if not any(each.forecast for each in cause.evidence):
        return "Observed"
    return "Unknown" if cause.probability is None else "Likely" if cause.probability > 0.5 else "Possible"


def _headline(happening: AlertEvent, *, zh: bool) -> str:
    level, lifted, simulated = (
        happening.cause.level,
        happening.event == "withdrawn",
        happening.cause.simulated,
    )
    if zh:
        return f"{'（模拟）' * simulated}空气污染{level_name(level, 'zh')}预警{'解除' * lifted}"
    return f"{'Simulated: ' * simulated}{level.capitalize()} air pollution warning{' lifted' * lifted}"


def _identifier(happening: AlertEvent, context: Context) -> str:
    return f"hazecast-{context.local(happening.at):%Y%m%d}-{happening.key}"


def _time(moment: datetime, context: Context) -> str:
    """CAP allows neither Z nor fractions of a second, and writes UTC as -00:00."""
    return context.local(moment).isoformat(timespec="seconds").replace("+00:00", "-00:00")


def _add(parent: Element, **children: str | None) -> None:
    for name, text in children.items():
        if text:
            SubElement(parent, name).text = text


def _document(root: Element) -> bytes:
    document: bytes = tostring(root, "utf-8", xml_declaration=True)
    return document
