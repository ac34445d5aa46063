"""Lists the text encodings from before Unicode, and picks the one that fits the system's language."""

import ctypes
import locale
import os
import sys
from typing import NamedTuple

from ..messages import Message


class CodePage(NamedTuple):
    title: Message
    languages: str = ""


CODE_PAGES = {
    "cp1254": CodePage(Message("Turkish (Windows-1254)"), "tr az"),
    "cp1252": CodePage(
        Message("Western (Windows-1252)"), "af ca da de es eu fi fo fr ga gl is it nb nl nn no pt sv"
    ),
    "cp1250": CodePage(Message("Central European (Windows-1250)"), "bs cs hr hu pl ro sk sl sq"),
    "cp1251": CodePage(Message("Cyrillic (Windows-1251)"), "be bg kk ky mk mn ru sr uk"),
    "cp1253": CodePage(Message("Greek (Windows-1253)"), "el"),
    "cp1255": CodePage(Message("Hebrew (Windows-1255)"), "he"),
    "cp1256": CodePage(Message("Arabic (Windows-1256)"), "ar fa ur"),
    "cp1257": CodePage(Message("Baltic (Windows-1257)"), "et lt lv"),
    "cp1258": CodePage(Message("Vietnamese (Windows-1258)"), "vi"),
    "cp874": CodePage(Message("Thai (Windows-874)"), "th"),
    "cp932": CodePage(Message("Japanese (Shift JIS)"), "ja"),
    "gb18030": CodePage(Message("Simplified Chinese (GB 18030)"), "zh"),
    "cp950": CodePage(Message("Traditional Chinese (Big5)"), "zh_TW zh_HK"),
    "cp949": CodePage(Message("Korean (Windows-949)"), "ko"),
    "mac-roman": CodePage(Message("Western (Mac Roman)")),
    "mac-turkish": CodePage(Message("Turkish (Mac)")),
    "cp850": CodePage(Message("Western (DOS)")),
    "cp857": CodePage(Message("Turkish (DOS)")),
}
_FOR_OTHER_LANGUAGES = "cp1254"
"""This code page has the letters of Turkish, and of every Western language except Icelandic."""


def system_language() -> str:
    """Return the language and region that the system is set to, such as 'pl_PL'."""
    if sys.platform == "win32":
        return locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultLCID(), "")
    setting = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_CTYPE", "LANG"))), "")
    return setting.partition(".")[0].partition("@")[0]


def system_code_page() -> str:
    by_language = {language: name for name, page in CODE_PAGES.items() for language in page.languages.split()}
    language = system_language()
    return by_language.get(language) or by_language.get(language.partition("_")[0], _FOR_OTHER_LANGUAGES)
