"""The tool that brings the catalogues in line with the source."""

import pytest

from hazecast.i18n import extract
from hazecast.i18n.catalog import read_catalog

SOURCE = """
from hazecast.i18n.catalog import Message
TITLE = Message("Wind " "speed")
GOOD = Message("Good", context="category")
DAYS = Message("{count} day", plural="{count} days")
"""


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """The working directory is a checkout with one module of messages, and its catalogues lie at its root."""
    package = tmp_path / "api" / "hazecast_api"
    package.mkdir(parents=True)
    (package / "texts.py").write_text(SOURCE)
    (package / "mail.py").write_text("from email.message import Message\nMessage(policy)")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(extract, "CATALOG_FOLDER", tmp_path)
    return tmp_path


def test_a_new_language_gets_every_message_in_order(checkout, capsys):
    extract.main(["pt-BR"])
    catalog = read_catalog(checkout / "pt-BR.po")
    assert [(entry.msgctxt, entry.msgid, entry.msgid_plural) for entry in catalog] == [
        ("category", "Good", ""),
        (None, "Wind speed", ""),
        (None, "{count} day", "{count} days"),
    ]
    assert catalog.metadata["Language"] == "pt_BR"
    assert "3 to translate" in capsys.readouterr().out


def test_an_update_keeps_translations_and_drops_line_numbers_and_unused_entries(checkout):
    path = checkout / "de.po"
    path.write_text('#: texts.py:3\nmsgid "Wind speed"\nmsgstr "Wind"\n\nmsgid "Gone"\nmsgstr "Fort"\n')
    extract.main(["de"])
    assert 'msgid "Wind speed"\nmsgstr "Wind"' in path.read_text()
    assert "texts.py" not in path.read_text()
    assert "Gone" not in path.read_text()
    assert extract.untranslated(read_catalog(path)) == ["Good", "{count} day"]


def test_a_message_that_is_no_literal_is_refused_with_its_line(checkout):
    (checkout / "api/hazecast_api/texts.py").write_text(SOURCE + 'Message(f"Until {until}")')
    with pytest.raises(SystemExit, match=r"texts\.py:6: Message takes only string literals"):
        extract.main([])


@pytest.mark.parametrize(
    ("language", "complaint"), [("en", "needs no catalogue"), ("German", "not a language")]
)
def test_a_wrong_language_is_refused(checkout, language, complaint):
    with pytest.raises(SystemExit, match=complaint):
        extract.main([language])
    assert list(checkout.glob("*.po")) == []


def test_a_broken_catalogue_is_named_and_left_as_it_is(checkout):
    (checkout / "de.po").write_text("no catalogue")
    with pytest.raises(SystemExit, match=r"de\.po cannot be read"):
        extract.main([])
    assert (checkout / "de.po").read_text() == "no catalogue"


def test_outside_a_checkout_no_catalogue_is_emptied(checkout, monkeypatch):
    monkeypatch.chdir(checkout / "api")
    with pytest.raises(SystemExit, match="Run this in the root of a checkout"):
        extract.main([])
