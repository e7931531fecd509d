"""The disclaimers that Hazecast itself offers for the setting `notice`."""

from hazecast.i18n.catalog import Language, Message

NOT_OFFICIAL = Message("These figures are not an official publication.")
MADE_UP_CITY = Message("Simulated data: this city is made up, and none of its figures is real.")
REPLAYED_HISTORY = Message(
    "Simulated feed: past measurements, shifted by whole days and replayed. This is not today's air."
)


def translate_disclaimer(disclaimer: str, language: Language) -> str:
    """Return the setting `notice` in a language. An operator's own text is shown as it was written."""
    for message in (NOT_OFFICIAL, MADE_UP_CITY, REPLAYED_HISTORY):
        if disclaimer == message.text:
            return message.translate(language)
    return disclaimer
