"""Chooses the language that messages are shown in, and finds translations and plural forms in gettext files.

It imports little, so that the command line's help can use it and still come at once.
"""

import gettext
import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path

import balancer_resources

ENGLISH = "en"
"""The templates are written in English, so it needs no catalogue."""

_OWN_FOLDER = Path(balancer_resources.__file__).parent / "locale"
_catalogues = [(_OWN_FOLDER, "balancer")]
_program_language = os.environ.get("BALANCER_LANGUAGE") or ENGLISH
_temporary_language = ContextVar("language", default="")


def available_languages() -> list[str]:
    return [ENGLISH, *sorted(path.parents[1].name for path in _OWN_FOLDER.glob("*/LC_MESSAGES/balancer.mo"))]


def set_language(language: str) -> None:
    """Show messages in this language, such as "tr", on every thread."""
    global _program_language
    _program_language = language


@contextmanager
def using_language(language: str) -> Iterator[None]:
    """Use another language inside this block, on this thread only. Numbers then follow that language."""
    token = _temporary_language.set(language)
    try:
        yield
    finally:
        _temporary_language.reset(token)


def is_language_overridden() -> bool:
    return bool(_temporary_language.get())


def current_language() -> str:
    return _temporary_language.get() or _program_language


def add_catalogue(folder: Path, domain: str) -> None:
    """Also look for translations in `folder/LANGUAGE/LC_MESSAGES/domain.mo`, after the earlier catalogues."""
    if (folder, domain) not in _catalogues:
        _catalogues.append((folder, domain))
    _translations.cache_clear()


def translate(template: str, language: str = "") -> str:
    """Return the template in this language or the current one, or in English if no catalogue has it."""
    catalogues = _translations(language or current_language())
    # To gettext, the empty text is the key of a catalogue's header.
    found = (catalogue.gettext(template) for catalogue in catalogues if template)
    return next((text for text in found if text != template), template)


def plural_form(count: float, language: str) -> int:
    """Return which of the language's plural forms goes with this number. The first is 0."""
    catalogues = _translations(language)
    if catalogues and count % 1 == 0:
        return catalogues[0].plural(int(count))  # type: ignore[attr-defined]
    return int(count != 1)


@cache
def _translations(language: str) -> list[gettext.GNUTranslations]:
    catalogues = []
    for folder, domain in _catalogues if language != ENGLISH else ():
        if path := gettext.find(domain, folder, [language]):
            # A plugin's damaged catalogue only leaves its messages in English.
            with suppress(OSError, ValueError, LookupError, struct.error), Path(path).open("rb") as file:
                catalogues.append(gettext.GNUTranslations(file))
    return catalogues
