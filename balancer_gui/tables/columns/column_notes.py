"""What is said about how a column was read, and the remedies that go with it."""

import re
from typing import Any

import pyarrow as pa

from ...api.notes import Note, Remedy
from ...api.phrases import command_line
from ...api.templates import Examples
from .number_signs import UNIT

ON_MISSING = ("made_missing", "missing_not_found", "missing_both_ways", "declared_missing")
"""The kinds of note about values that were chosen or declared to mean missing."""


def empty_column(name: str) -> Note:
    return Note.of(
        "empty_column",
        "Column {columns} holds no values, so it is only carried along.",
        columns=[name],
        merged="{notes} columns hold no values, so they are only carried along: {columns}.",
    )


def codes_kept(name: str, example: str) -> Note:
    return Note.of(
        "codes_kept_as_text",
        "Column {columns} holds codes such as {example}, so it is kept as text.",
        columns=[name],
        remedies=[choose(name, "Read as numbers", kind="number")],
        merged="{notes} columns hold codes such as {example}, so they are kept as text: {columns}.",
        example=example,
    )


def text_among_numbers(name: str, cells: Examples, *, few: bool) -> Note:
    if few:
        template = (
            "Column {columns} is nearly all numbers, and is not used as numbers because of "
            "{count:# cell|# cells}: {cells: in row }."
        )
    else:
        template = (
            "Column {columns} mixes numbers and text, and is not used as numbers because of "
            "{count:# cell|# cells}: {cells: in row }."
        )
    return Note.of(
        "text_among_numbers" if few else "numbers_and_text",
        template,
        "warning",
        columns=[name],
        remedies=[choose(name, "Treat as missing", kind="number")],
        merged="{notes} columns are not used as numbers, because of {count} cells of text: {columns}. "
        "The first has {cells: in row }.",
        count=cells.total,
        cells=cells,
    )


def missing_words(name: str, words: list[str], rows: Examples) -> Note:
    return Note.of(
        "missing_words",
        "Column {columns}: {words!q} counts as missing, in {rows:row|rows} {rows}.",
        columns=[name],
        merged="Words such as {words!q} count as missing, in {count} cells of {notes} columns: {columns}.",
        words=tuple(words),
        rows=rows,
        count=rows.total,
    )


def made_missing(name: str, values: tuple[str, ...], count: int) -> Note:
    return Note.of(
        "made_missing",
        "Column {columns}: {given!q} {given:counts|count} as missing, in {count:# cell|# cells} (as chosen).",
        columns=[name],
        remedies=[Remedy("Use as values again", lambda settings: settings.with_column(name, missing=()))],
        merged="The chosen values count as missing, in {count} cells of {notes} columns: {columns}.",
        given=values,
        count=count,
    )


def missing_not_found(name: str, values: list[str]) -> Note:
    return Note.of(
        "missing_not_found",
        "Column {columns}: {given!q} {given:is|are} set to mean missing, but no filled cell holds "
        "{given:it|them}. Check the spelling and the letter case.",
        "warning",
        columns=[name],
        merged="{notes} columns lack a value that is set to mean missing: {columns}. "
        "Check the spelling and the letter case.",
        given=tuple(values),
    )


def missing_both_ways(name: str, value: str) -> Note:
    return Note.of(
        "missing_both_ways",
        "Column {columns}: both {given}% and the cells that are read as {given} count as missing. "
        "To mean only one, give it with its percent sign.",
        "warning",
        columns=[name],
        given=value,
    )


def text_as_missing(name: str, cells: Examples) -> Note:
    return Note.of(
        "text_as_missing",
        "Column {columns}: what is not a number counts as missing: {cells: in row }.",
        "warning",
        columns=[name],
        merged="What is not a number counts as missing, in {count} cells of {notes} columns: {columns}.",
        cells=cells,
        count=cells.total,
    )


def unit_removed(name: str, unit: str) -> Note:
    if unit == "%":
        return Note.of(
            "percentages",
            "Column {columns}: percentages are read as shares: 12% is 0.12.",
            columns=[name],
            remedies=[keep_as_text(name)],
            merged="Percentages are read as shares, so that 12% is 0.12, in {notes} columns: {columns}.",
        )
    return Note.of(
        "currency_sign",
        "Column {columns}: the {sign} sign is left off."
        if re.fullmatch(UNIT, unit)
        else "Column {columns}: the unit {sign!q} is left off.",
        columns=[name],
        remedies=[keep_as_text(name)],
        merged="The currency sign or unit is left off in {notes} columns: {columns}.",
        sign=unit,
    )


def amounts_with_a_unit(name: str, unit: str) -> Note:
    return Note.of(
        "amounts_with_a_unit",
        "Column {columns} is not used as numbers, because of the {unit!q} in its cells.",
        columns=[name],
        remedies=[choose(name, "Read as numbers", kind="number")],
        merged="{notes} columns are not used as numbers, because of units such as {unit!q}: {columns}.",
        unit=unit,
    )


def trailing_minus(name: str, example: str) -> Note:
    return Note.of(
        "trailing_minus",
        "Column {columns}: a minus at the end, as in {example!q}, makes a number negative.",
        columns=[name],
        remedies=[keep_as_text(name)],
        merged="A minus at the end, as in {example!q}, makes a number negative in {notes} columns: "
        "{columns}.",
        example=example,
    )


def bytes_kept(name: str) -> Note:
    return Note.of(
        "bytes_kept",
        "Column {columns} holds bytes that are not text. "
        "Only Parquet keeps them; elsewhere they are hexadecimal.",
        columns=[name],
        merged="{notes} columns hold bytes that are not text: {columns}. "
        "Only Parquet keeps them; elsewhere they are hexadecimal.",
    )


def declared_missing(name: str, codes: pa.Array) -> Note:
    """`codes` is null where a cell is not missing."""
    return Note.of(
        "declared_missing",
        "Column {columns}: {count:# cell holds|# cells hold} a value that the file declares as missing.",
        columns=[name],
        merged="Values that the file declares as missing are gaps, in {count} cells of {notes} columns: "
        "{columns}.",
        count=len(codes) - codes.null_count,
    )


def labels_not_used(name: str, labels: list[str]) -> Note:
    return Note.of(
        "labels_not_used",
        "Column {columns} is read as numbers, since few of them have a label, such as {label!q}.",
        columns=[name],
        remedies=[choose(name, "Make it a category", kind="category")],
        merged="{notes} columns are read as numbers, since few of their values have a label: {columns}.",
        label=labels[0],
    )


def few_far_apart(name: str, values: tuple[str, ...]) -> Note:
    return Note.of(
        "may_be_codes",
        "Column {columns} holds only {values}. If those are codes, new rows should not fall between them.",
        columns=[name],
        remedies=[choose(name, "Make it a category", kind="category")],
        merged="{notes} columns hold a few whole numbers, far apart: {columns}. "
        "If those are codes, new rows should not fall between them.",
        values=values,
    )


def joined_spellings(name: str, spellings: list[str]) -> Note:
    return Note.of(
        "spellings_joined",
        "Column {columns}: {spellings!q} are read as the same number. If they are codes, they may differ.",
        "warning",
        columns=[name],
        remedies=[choose(name, "Keep them apart", kind="category")],
        merged="{notes} columns spell one number in two ways, as in {spellings!q}: {columns}. "
        "If they are codes, they may differ.",
        spellings=tuple(spellings),
    )


def fractions_in_integers(name: str) -> Note:
    return Note.of(
        "fractions_in_integers",
        "Column {columns} is set to integer but holds fractions. They stay; only new rows are rounded.",
        "warning",
        columns=[name],
        merged="{notes} columns are set to integer but hold fractions: {columns}. "
        "They stay; only new rows are rounded.",
    )


def joined_classes(name: str, spellings: list[str]) -> Note:
    return Note.of(
        "classes_joined",
        "Column {columns}: {spellings!q} are the same number, so they count as one class.",
        "warning",
        columns=[name],
        remedies=[choose(name, "Keep them apart", kind="category")],
        spellings=tuple(spellings),
    )


def keep_as_text(name: str) -> Remedy:
    return choose(name, "Keep as text", kind="text")


def choose(name: str, label: str, **change: Any) -> Remedy:
    ((option, value),) = change.items()
    flag = command_line(f"--{option}", f"{name}={value}")
    return Remedy(label, lambda settings: settings.with_column(name, **change), flag)
