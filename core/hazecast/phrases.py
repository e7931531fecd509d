"""The Chinese of the words that notices, CAP messages and reports share."""

from hazecast.alerts import Level
from hazecast.aqi.standard import Language
from hazecast.settings import Settings

LEVELS_ZH: dict[Level, str] = {"notice": "", "yellow": "黄色", "orange": "橙色", "red": "红色"}


def notice_in(language: Language, notice: str) -> str:
    """The setting `notice`. An operator's own text is shown as it is."""
    is_default = notice == Settings.model_fields["notice"].default
    return "本数据非官方发布。" if is_default and language == "zh" else notice
