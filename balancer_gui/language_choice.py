"""Chooses the language that the window and the command line start in, and translates argparse's own text."""

import argparse
import ctypes
import json
import locale
import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress

from .home import settings_path
from .languages import ENGLISH, available_languages, set_language
from .languages import translate as _

ARGPARSE_TEXTS = (
    _("usage: "),
    _("options"),
    _("positional arguments"),
    _("show this help message and exit"),
    _("show program's version number and exit"),
    _("%(prog)s: error: %(message)s\n"),
    _("argument %(argument_name)s: %(message)s"),
    _("the following arguments are required: %s"),
    _("unrecognized arguments: %s"),
    _("expected one argument"),
    _("expected at least one argument"),
    _("invalid choice: %(value)r (choose from %(choices)s)"),
    _("invalid %(type)s value: %(value)r"),
)
"""argparse looks its text up with its function `_`. Naming the text here puts it in the catalogue."""


def start_in_chosen_language(system: Iterable[str] | None = None) -> None:
    """Go by the variable BALANCER_LANGUAGE, then by the settings, and then by the system."""
    chosen = os.environ.get("BALANCER_LANGUAGE")
    set_language(chosen or first_available([_saved_language(), *(system or system_languages())]))
    argparse._ = _  # type: ignore[attr-defined]


def first_available(wanted: Iterable[str]) -> str:
    """Return the first language that Balancer has, of names such as "tr_TR.UTF-8" or "tr-TR"."""
    available = available_languages()
    codes = (re.split(r"[-_.@]", name)[0] for name in wanted)
    return next((code for code in codes if code in available), ENGLISH)


def system_languages() -> list[str]:
    if sys.platform == "win32":
        return [locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")]
    values = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    return next(filter(None, values), "").split(":")


def _saved_language() -> str:
    """Read this one setting without the others, whose checks are slow to import."""
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        return str(json.loads(settings_path().read_bytes())["language"])
    return ""
