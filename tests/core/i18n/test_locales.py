"""Every shipped catalogue agrees with the messages in the source."""

import re
from pathlib import Path
from string import Formatter

import pytest

from hazecast.i18n.catalog import CATALOG_FOLDER, read_catalog
from hazecast.i18n.extract import find_messages, untranslated, updated_catalog

CHECKOUT = Path(__file__).parents[3]
each_catalog = pytest.mark.parametrize(
    "path", sorted(CATALOG_FOLDER.glob("*.po")), ids=lambda path: path.name
)


def placeholders(text):
    """The names alone, since a translation may write {onset.month} for {onset:%Y-%m-%d}."""
    fields = [field for _, field, _, _ in Formatter().parse(text) if field is not None]
    return {re.split(r"[.\[]", field)[0] for field in fields}


@each_catalog
def test_a_catalogue_has_exactly_the_messages_of_the_source_in_order(path):
    expected = str(updated_catalog(read_catalog(path), find_messages(CHECKOUT)))
    assert path.read_text("utf-8") == expected, "Run `python -m hazecast.i18n.extract`."


@each_catalog
def test_every_message_is_translated(path):
    assert untranslated(read_catalog(path)) == []


@each_catalog
def test_a_translation_has_the_placeholders_of_its_message(path):
    for entry in read_catalog(path):
        translations = list(entry.msgstr_plural.values()) or [entry.msgstr]
        for translation in translations:
            assert placeholders(translation) == placeholders(entry.msgid), translation
