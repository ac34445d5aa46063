"""What is said about a decimal mark that had to be guessed, or cannot be."""

from dataclasses import dataclass
from typing import Any, Literal

from ...api.notes import Level, Note, Remedy
from ..settings import Mark
from .column_notes import choose, keep_as_text

MARK_NAMES = {".": "point", ",": "comma"}
_USE_MARK = {".": "Use a decimal point", ",": "Use a decimal comma"}
# By the hint's source, and by whether the example's own mark is taken for the decimal one.
_GUESSED_MARK = {
    ("columns", True): "Column {columns}: {example} is read as about {fraction:.1f}, "
    "because other columns have a decimal {mark}.",
    ("columns", False): "Column {columns}: {example} is read as {whole}, "
    "because other columns have a decimal {mark}.",
    ("recipe", True): "Column {columns}: {example} is read as about {fraction:.1f}, "
    "because it was read so when the recipe was saved.",
    ("recipe", False): "Column {columns}: {example} is read as {whole}, "
    "because it was read so when the recipe was saved.",
    ("separator", True): "Column {columns}: {example} is read as about {fraction:.1f}, "
    "because files separated by commas have a decimal point.",
    ("settings", False): "Column {columns}: {example} is read as {whole}, "
    "because the import settings have a decimal {mark}.",
}


@dataclass(frozen=True)
class Hint:
    """The decimal mark that something outside a column suggests."""

    decimal: Mark
    source: Literal["columns", "recipe", "separator", "settings"]


def other_mark(mark: Mark) -> Mark:
    return "," if mark == "." else "."


def guessed_mark(name: str, example: str, hint: Hint, level: Level = "info") -> Note:
    return Note.of(
        "decimal_mark_guessed",
        _GUESSED_MARK[hint.source, hint.decimal in example],
        level,
        columns=[name],
        remedies=[_use_mark(name, other_mark(hint.decimal))],
        merged="{notes} columns hold numbers such as {example}, whose own cells do not settle the decimal "
        "mark. Check how they are read: {columns}.",
        mark=MARK_NAMES[hint.decimal],
        **_both_readings(example),
    )


def unsettled_mark(name: str, example: str) -> Note:
    if "." in example:
        template = (
            "Column {columns} holds numbers such as {example}, which could be about {fraction:.1f} or "
            "{whole}. Nothing in the file settles it, so choose the decimal mark."
        )
    else:
        template = (
            "Column {columns} holds numbers such as {example}, which could be {whole} or about "
            "{fraction:.1f}. Nothing in the file settles it, so choose the decimal mark."
        )
    return Note.of(
        "decimal_mark_unsettled",
        template,
        "question",
        columns=[name],
        remedies=[_use_mark(name, "."), _use_mark(name, ","), keep_as_text(name)],
        merged="{notes} columns hold numbers such as {example}, which could be about {fraction:.1f} or "
        "{whole}: {columns}. Nothing in the file settles it, so choose the decimal mark.",
        **_both_readings(example),
    )


def contradicted_mark(name: str, written: Mark, cell: str, row: int) -> Note:
    return Note.of(
        "decimal_mark_contradicted",
        "Column {columns} is set to a decimal {chosen}, but is written with a {written}: {cell!q} in row "
        "{row:d}. Change the decimal mark, for this column or for the whole file.",
        "question",
        columns=[name],
        remedies=[_use_mark(name, written), keep_as_text(name)],
        flag=f"--decimal {MARK_NAMES[written]}",
        merged="{notes} columns are written with another decimal mark than they are set to: {columns}. "
        "Change the decimal mark, for these columns or for the whole file.",
        chosen=MARK_NAMES[other_mark(written)],
        written=MARK_NAMES[written],
        cell=cell,
        row=row,
    )


def _both_readings(example: str) -> dict[str, Any]:
    digits = example.replace(",", ".")
    return {"example": example, "fraction": float(digits), "whole": digits.replace(".", "")}


def _use_mark(name: str, mark: Mark) -> Remedy:
    return choose(name, _USE_MARK[mark], decimal=mark)
