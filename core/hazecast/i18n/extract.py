"""A developer's tool that brings the catalogues in line with the messages in the source.

Run `python -m hazecast.i18n.extract` in the root of a checkout. It adds an empty entry for each new message,
and removes the entries of messages that are gone. Name a new language, such as `de`, to start its catalogue.
Entries are sorted and carry no line numbers or dates, so that changes from several branches merge.
"""

import ast
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import polib

from hazecast.errors import HazecastError
from hazecast.i18n.catalog import CATALOG_FOLDER, ENGLISH, Message, read_catalog

_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}(-[A-Za-z0-9]{2,8})*")
# A new catalogue starts with the plural rule of English, which its translator corrects.
_ENGLISH_PLURAL_FORMS = "nplurals=2; plural=(n != 1);"


def find_messages(checkout: Path) -> set[Message]:
    """Return every `Message(...)` that is written in the packages of a checkout."""
    messages: set[Message] = set()
    for path in checkout.glob("*/hazecast*/**/*.py"):
        messages.update(_messages_in_file(path))
    return messages


def _messages_in_file(path: Path) -> Iterator[Message]:
    source = path.read_text("utf-8")
    # Other libraries have a class of the same name, so only the files that import ours are read.
    # This module makes messages from what it finds, and has none of its own.
    if "hazecast.i18n.catalog" not in source or path.parts[-2:] == ("i18n", "extract.py"):
        return
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == "Message":
            yield _message_from_call(node, path)


def _message_from_call(call: ast.Call, path: Path) -> Message:
    try:
        arguments = [ast.literal_eval(argument) for argument in call.args]
        keywords = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in call.keywords}
    except ValueError:
        raise HazecastError(
            f"{path}:{call.lineno}: Message takes only string literals. "
            "Write a {placeholder}, and pass its value to translate()."
        ) from None
    return Message(*arguments, **keywords)


def new_catalog(language: str) -> polib.POFile:
    """Return a catalogue that has only its header."""
    if language == ENGLISH:
        raise HazecastError("English needs no catalogue, because the source is written in it.")
    if not _LANGUAGE_CODE.fullmatch(language):
        raise HazecastError(f"{language!r} is not a language code. Give one such as de or pt-BR.")
    catalog = polib.POFile()
    catalog.header = "Hazecast's messages in one language. See docs/translations.md."
    catalog.metadata = {
        "Language": language.replace("-", "_"),
        "MIME-Version": "1.0",
        "Content-Type": "text/plain; charset=utf-8",
        "Content-Transfer-Encoding": "8bit",
        "Plural-Forms": _ENGLISH_PLURAL_FORMS,
    }
    return catalog


def updated_catalog(old: polib.POFile, messages: Iterable[Message]) -> polib.POFile:
    """Return a catalogue that has exactly these messages, with the header and translations of `old`."""
    # Unwrapped lines keep each change to one line of a diff.
    catalog = polib.POFile(wrapwidth=0)
    catalog.header = old.header
    catalog.metadata = old.metadata
    old_entries = {_message_of(entry): entry for entry in old if not entry.obsolete}
    for message in sorted(messages, key=lambda message: (message.text, message.context or "")):
        entry = old_entries[message] if message in old_entries else _empty_entry(message)
        entry.occurrences = []
        catalog.append(entry)
    return catalog


def _message_of(entry: polib.POEntry) -> Message:
    return Message(entry.msgid, context=entry.msgctxt, plural=entry.msgid_plural or None)


def _empty_entry(message: Message) -> polib.POEntry:
    entry = polib.POEntry(msgid=message.text, msgctxt=message.context)
    if message.plural is not None:
        entry.msgid_plural = message.plural
        entry.msgstr_plural = {0: "", 1: ""}
    return entry


def update_catalogs(checkout: Path, folder: Path, new_languages: Sequence[str] = ()) -> list[Path]:
    """Rewrite each catalogue in `folder`, start one for each new language, and return their paths."""
    messages = find_messages(checkout)
    if not messages:
        raise HazecastError(f"There are no messages under {checkout}. Run this in the root of a checkout.")
    catalogs = {folder / f"{language}.po": new_catalog(language) for language in new_languages}
    for path in folder.glob("[!.]*.po"):
        try:
            catalogs[path] = read_catalog(path)
        except (OSError, ValueError) as error:
            raise HazecastError(f"{path} cannot be read: {error}. Mend it first.") from None
    for path, catalog in catalogs.items():
        path.write_text(str(updated_catalog(catalog, messages)), encoding="utf-8")
    return sorted(catalogs)


def untranslated(catalog: polib.POFile) -> list[str]:
    """Return the English texts whose translation is empty or marked as fuzzy."""
    return [entry.msgid for entry in catalog if not entry.translated()]


def main(new_languages: Sequence[str]) -> None:
    """Update the catalogues of the checkout in the working directory, and list what is left to translate."""
    try:
        paths = update_catalogs(Path.cwd(), CATALOG_FOLDER, new_languages)
    except HazecastError as error:
        sys.exit(str(error))
    for path in paths:
        texts = untranslated(read_catalog(path))
        print(f"{path}: {len(texts)} to translate")
        for text in texts:
            print(f"  {text}")


if __name__ == "__main__":
    main(sys.argv[1:])
