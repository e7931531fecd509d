"""Looking up messages, also in catalogues that a translator has got wrong."""

import pytest

from hazecast.i18n import catalog
from hazecast.i18n.catalog import Message, language_tag
from hazecast.i18n.disclaimers import NOT_OFFICIAL, translate_disclaimer

POLISH = r"""
msgid ""
msgstr ""
"Language: pl_PL\n"
"Content-Type: text/plain; charset=utf-8\n"
"Plural-Forms: nplurals=3; plural=n==1 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2;\n"

msgid "Good"
msgstr "Dobrze"

msgctxt "category"
msgid "Good"
msgstr "Dobra"

msgid "{count} hour"
msgid_plural "{count} hours"
msgstr[0] "{count} godzina"
msgstr[1] "{count} godziny"
msgstr[2] "{count} godzin"

msgctxt "short"
msgid "{count} hour"
msgid_plural "{count} hours"
msgstr[0] "{count} godz."
msgstr[1] "{count} godz."
msgstr[2] "{count} godz."

msgid "Until {until}."
msgstr "Do {kiedy}."

msgid "Fault"
msgstr ""

#, fuzzy
msgid "Resolved"
msgstr "Usterka"
"""
HOURS = Message("{count} hour", plural="{count} hours")


@pytest.fixture
def polish_file(tmp_path, monkeypatch):
    """Makes Polish the only catalogue. The file is read when the test first asks for a message."""
    monkeypatch.setattr(catalog, "CATALOG_FOLDER", tmp_path)
    monkeypatch.setattr(catalog, "LANGUAGES", ("en", "pl"))
    path = tmp_path / "pl.po"
    path.write_text(POLISH, encoding="utf-8")
    yield path
    catalog._load_translations.cache_clear()


def test_a_context_tells_equal_texts_apart(polish_file):
    assert Message("Good").translate("pl") == "Dobrze"
    assert Message("Good", context="category").translate("pl") == "Dobra"
    assert Message("Good", context="category").translate("en") == "Good"


def test_a_plural_follows_the_rule_of_its_language(polish_file):
    assert [HOURS.translate("pl", count=count) for count in (1, 3, 5)] == [
        "1 godzina",
        "3 godziny",
        "5 godzin",
    ]
    assert [HOURS.translate("en", count=count) for count in (1, 3)] == ["1 hour", "3 hours"]
    assert (
        Message("{count} hour", plural="{count} hours", context="short").translate("pl", count=2) == "2 godz."
    )


@pytest.mark.parametrize("text", ["Fault", "Resolved", "Not in the catalogue"])
def test_an_empty_fuzzy_or_missing_translation_gives_english(polish_file, text):
    assert Message(text).translate("pl") == text


def test_a_wrong_placeholder_gives_english_and_is_logged(polish_file, caplog):
    assert Message("Until {until}.").translate("pl", until="noon") == "Until noon."
    assert "pl.po" in caplog.text


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(b"this is no catalogue\n", id="syntax"),
        pytest.param(POLISH.encode("utf-16"), id="encoding"),
        pytest.param(POLISH.replace("plural=n==1", "plural=x==1").encode(), id="plural rule"),
    ],
)
def test_a_broken_catalogue_gives_english_and_is_logged(polish_file, caplog, content):
    polish_file.write_bytes(content)
    assert Message("Good").translate("pl") == "Good"
    assert "pl.po cannot be read" in caplog.text


def test_a_catalogue_saved_on_windows_and_without_a_header_is_read(polish_file):
    polish_file.write_bytes('msgid "Yellow"\r\nmsgstr "Żółty"\r\n'.encode("utf-8-sig"))
    assert Message("Yellow").translate("pl") == "Żółty"
    assert language_tag("pl") == "pl"


def test_a_mistake_of_the_caller_is_not_hidden():
    with pytest.raises(KeyError, match="until"):
        Message("Until {until}.").translate("en")
    with pytest.raises(TypeError, match="needs an integer `count`"):
        HOURS.translate("en")
    with pytest.raises(ValueError, match="no catalogue for the language 'xx'"):
        Message("Good").translate("xx")


def test_language_tags():
    assert [language_tag("en"), language_tag("zh")] == ["en-US", "zh-CN"]


def test_only_the_disclaimers_that_hazecast_offers_are_translated():
    assert translate_disclaimer(NOT_OFFICIAL.text, "zh") == "本数据非官方发布。"
    assert translate_disclaimer("Air pollution", "zh") == "Air pollution"
