"""Matches column names that differ only in letter case or spacing, between files or to a recipe's."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import partial

from ...messages import Message, Note, Refusal
from ..settings import TableSettings
from ..sheet import Cells, Sheet
from ..spool import LazyDict

_SPACING = re.compile(r"(?<=[^\s_])[\s_]+(?=[^\s_])")
_BETWEEN_DIGITS = re.compile(r"(?<=\d)[\s_]+(?=\d)")


def matching_names(present: Collection[str], wanted: Collection[str]) -> dict[str, str]:
    """Map each present name that is another spelling of a wanted one to that one. Exact names win."""
    missing = _by_plain_name([name for name in wanted if name not in present])
    matches = {}
    for plain, found in _by_plain_name([name for name in present if name not in wanted]).items():
        if plain not in missing:
            continue
        if len(found) > 1 or len(missing[plain]) > 1:
            raise Refusal.of(
                "ambiguous_columns",
                "{found:Column|Columns} {found!q} cannot be matched with {wanted!q}, because more than one "
                "name differs only in letter case or spacing. Rename the columns so that they match exactly.",
                found=found,
                wanted=missing[plain],
            )
        matches[found[0]] = missing[plain][0]
    return matches


def renamed(sheet: Sheet, names: Mapping[str, str]) -> Sheet:
    """Rename the columns, also in the notes. Cells that are on disk stay there."""
    if not names:
        return sheet
    columns: dict[str, Callable[[], Cells]] = {
        names.get(name, name): partial(sheet.columns.__getitem__, name) for name in sheet.columns
    }
    notes = [
        replace(note, columns=tuple(names.get(name, name) for name in note.columns)) for note in sheet.notes
    ]
    return replace(sheet, columns=LazyDict(columns), notes=tuple(notes))


def with_recipe_names(
    sheet: Sheet, settings: TableSettings, wanted: Collection[str]
) -> tuple[Sheet, TableSettings]:
    """Spell the columns as a recipe does. Choices that use the file's spelling follow their column."""
    if not (names := matching_names(sheet.columns.keys(), wanted)):
        return sheet, settings
    for old, new in names.items():
        if old in settings.columns:
            settings = settings.with_column(new, **settings.choice(old).model_dump(exclude_defaults=True))
    template = Message("{old:Column|Columns} {old!q} {old:is|are} read as the recipe's {columns}.")
    note = Note.of("names_matched", template, columns=names.values(), old=tuple(names))
    sheet = renamed(sheet, names)
    return replace(sheet, notes=(*sheet.notes, note)), settings


def plain_name(name: str) -> str:
    """Return what the spellings of a name share. An underscore between words counts as a space.

    All four Turkish i's are one letter, since 'I' is the capital of both 'i' and 'ı'.
    """
    folded = unicodedata.normalize("NFKC", name).casefold().replace("i\u0307", "i").replace("ı", "i")
    return _SPACING.sub("", _BETWEEN_DIGITS.sub("\0", folded.strip()))  # 'q1 1' is not 'q11'.


def _by_plain_name(names: list[str]) -> dict[str, list[str]]:
    spellings = defaultdict(list)
    for name in names:
        spellings[plain_name(name)].append(name)
    return spellings
