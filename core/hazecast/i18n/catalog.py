"""The Chinese of the words that notices, CAP messages and reports share."""

from hazecast.alerts.lifecycle import AlertLevel
from hazecast.aqi.standard import Language
from hazecast.settings.model import Settings

LEVELS_ZH: dict[AlertLevel, str] = {"notice": "", "yellow": "黄色", "orange": "橙色", "red": "红色"}
MADE_UP_NOTICE = "Simulated data: this city is made up, and none of its figures is real."
REPLAY_NOTICE = (
    "Simulated feed: past measurements, shifted by whole days and replayed. This is not today's air."
)
_NOTICES_ZH: dict[str, str] = {
    Settings.model_fields["notice"].default: "本数据非官方发布。",
    REPLAY_NOTICE: "模拟数据流：历史数据按整日平移后回放，并非今日空气质量。",
    MADE_UP_NOTICE: "模拟数据：该城市为虚构，所有数值均非真实。",
}


def notice_in(language: Language, notice: str) -> str:
    """The setting `notice`. An operator's own text is shown as it is."""
    return _NOTICES_ZH.get(notice, notice) if language == "zh" else notice
