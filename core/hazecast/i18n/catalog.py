"""Messages for people, and their translation from the gettext catalogues in the folder `locales`.

The source is written in English. Each other language is one file, `locales/<language>.po`, which is read
when a message is first asked for in that language. Nothing is compiled beforehand, and no list names the
languages. docs/translations.md says how to add a message or a language.
"""

import gettext
import io
import logging
from dataclasses import KW_ONLY, dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeAlias

import polib

log = logging.getLogger(__name__)

CATALOG_FOLDER = Path(__file__).with_name("locales")
ENGLISH = "en"
# The language of the public fields that end in `_zh`.
CHINESE = "zh"
_ENGLISH_TAG = "en-US"


def _find_languages() -> tuple[str, ...]:
    """Return English, and then the name of each catalogue in alphabetical order."""
    # Editors and archivers leave hidden copies such as `._zh.po`, which are no languages.
    names = {path.stem for path in CATALOG_FOLDER.glob("[!.]*.po")}
    return (ENGLISH, *sorted(names - {ENGLISH}))


LANGUAGES = _find_languages()

# Pydantic, FastAPI and Typer read the accepted values from this type. A type checker cannot know them.
if TYPE_CHECKING:
    Language: TypeAlias = str
else:
    Language = Literal[LANGUAGES]


@dataclass(frozen=True)
class Message:
    """An English text that has an entry in each catalogue.

    Its arguments must be string literals, because `hazecast.i18n.extract` finds them in the source. The text
    may have named placeholders in the syntax of `str.format`.
    """

    text: str
    _: KW_ONLY
    # Tells apart equal English texts that need different translations.
    context: str | None = None
    # The English plural of a text that has the placeholder `{count}`.
    plural: str | None = None

    def translate(self, language: Language, /, **parameters: object) -> str:
        """Return the text in `language`, with its placeholders filled in.

        Where the catalogue has no usable translation the text is in English, so that a translator's slip
        never holds back a warning.
        """
        count = parameters.get("count")
        template = self._template(language, count)
        try:
            return template.format_map(parameters)
        except (LookupError, AttributeError, TypeError, ValueError):
            if language == ENGLISH:
                raise
            log.error("In %s.po, the translation of %r has a wrong placeholder.", language, self.text)
            return self.translate(ENGLISH, **parameters)

    def _template(self, language: Language, count: object) -> str:
        """Look up the translation, with its placeholders still open."""
        translations = _load_translations(language)
        if self.plural is None:
            if self.context is None:
                return translations.gettext(self.text)
            return translations.pgettext(self.context, self.text)
        if not isinstance(count, int):
            raise TypeError(f"The message {self.text!r} has a plural, so it needs an integer `count`.")
        if self.context is None:
            return translations.ngettext(self.text, self.plural, count)
        return translations.npgettext(self.context, self.text, self.plural, count)


def language_tag(language: Language) -> str:
    """Return the tag that names a language in a document, such as `zh-CN`, from its catalogue's header."""
    if language == ENGLISH:
        return _ENGLISH_TAG
    locale = _load_translations(language).info().get("language") or language
    return locale.replace("_", "-")


@cache
def _load_translations(language: Language) -> gettext.NullTranslations:
    """Read a catalogue and compile it in memory. A broken one is logged, and gives English."""
    if language == ENGLISH:
        return gettext.NullTranslations()
    if language not in LANGUAGES:
        raise ValueError(f"There is no catalogue for the language {language!r}.")
    path = CATALOG_FOLDER / f"{language}.po"
    try:
        # The compiled form leaves out entries that are empty or marked as fuzzy.
        return gettext.GNUTranslations(io.BytesIO(read_catalog(path).to_binary()))
    except (OSError, LookupError, ValueError) as error:
        log.error("%s cannot be read, so its texts are in English. Mend it and restart: %s", path, error)
        return gettext.NullTranslations()


def read_catalog(path: Path) -> polib.POFile:
    """Parse a catalogue. A syntax error is an `OSError` that names the line."""
    catalog = polib.pofile(path.read_text("utf-8-sig"), encoding="utf-8")
    # A catalogue is always UTF-8, and gettext would assume ASCII if its header did not say so.
    catalog.metadata["Content-Type"] = "text/plain; charset=utf-8"
    return catalog
