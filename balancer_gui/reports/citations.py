"""Cites references in a text by author and year, as APA style does, and lists those that were cited."""

import re
from collections.abc import Iterable

from ..messages import tr

_AUTHORS_AND_YEAR = re.compile(r"(?P<authors>[^()]+?) \((?P<year>\d{4}[a-z]?)\)")
_INITIALS = re.compile(r"(\w\.[ -]?)+")
_AND_OTHERS = re.compile(r"et al\.")


class Citations:
    def __init__(self) -> None:
        self._cited: set[str] = set()

    def cite(self, references: Iterable[str]) -> list[str]:
        """Return a short form such as "Han & Kamber, 2006" for each reference that starts in APA style."""
        in_order = sorted(map(str, references))
        self._cited.update(in_order)
        return [_short_form(found) for text in in_order if (found := _AUTHORS_AND_YEAR.match(text))]

    @property
    def references(self) -> list[str]:
        return sorted(self._cited, key=str.casefold)


def _short_form(found: re.Match[str]) -> str:
    parts = [part.strip() for part in re.split("[,&]", found["authors"])]
    names = [part for part in parts if part and not _INITIALS.fullmatch(part)] or parts
    if len(names) > 2 or _AND_OTHERS.fullmatch(names[-1]):
        return tr("{author} et al., {year}", author=names[0], year=found["year"])
    if len(names) == 2:
        return tr("{first} & {second}, {year}", first=names[0], second=names[1], year=found["year"])
    return f"{names[0]}, {found['year']}"
