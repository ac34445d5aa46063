"""Builds the notes that tell the analyst how a column was read, with the remedies that change the reading."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ...messages import Level, Message, Note, Remedy, ShortList, Text, command_line
from ..settings import DecimalMark, TableSettings, allow_remedy
from .numbers import UNIT

NON_ANSWERS = "non_answers"
MISSING_VALUE_KINDS = (
    NON_ANSWERS,
    "made_missing",
    "missing_not_found",
    "missing_both_ways",
    "declared_missing",
)
MARK_FLAGS = {".": "point", ",": "comma"}
_AS_NUMBERS = Message("Read as numbers")
AS_CATEGORY = Message("Make it a category")
_AS_MISSING = Message("Treat as missing")
KEEP_APART = Message("Keep them apart")
# The keys are the hint's source, and whether the example's own mark is taken as the decimal mark.
_GUESSED_MARK = {
    ("columns", True): Message(
        "Column {columns}: {example} is read as about {fraction:.1f}, because other columns have {mark}."
    ),
    ("columns", False): Message(
        "Column {columns}: {example} is read as {whole}, because other columns have {mark}."
    ),
    ("recipe", True): Message(
        "Column {columns}: {example} is read as about {fraction:.1f}, "
        "because it was read so when the recipe was saved."
    ),
    ("recipe", False): Message(
        "Column {columns}: {example} is read as {whole}, because it was read so when the recipe was saved."
    ),
    ("separator", True): Message(
        "Column {columns}: {example} is read as about {fraction:.1f}, "
        "because files separated by commas have a decimal point."
    ),
    ("settings", False): Message(
        "Column {columns}: {example} is read as {whole}, because the import settings have {mark}."
    ),
}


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
        remedies=[column_remedy(name, _AS_NUMBERS, kind="number")],
        merged="{notes} columns hold codes such as {example}, so they are kept as text: {columns}.",
        example=example,
    )


def text_among_numbers(name: str, cells: ShortList, *, few: bool) -> Note:
    return Note.of(
        "text_among_numbers" if few else "numbers_and_text",
        "Column {columns} is nearly all numbers, and is not used as numbers because of "
        "{count:# cell|# cells}: {cells}."
        if few
        else "Column {columns} mixes numbers and text, and is not used as numbers because of "
        "{count:# cell|# cells}: {cells}.",
        "warning",
        columns=[name],
        remedies=[column_remedy(name, _AS_MISSING, kind="number")],
        merged="{notes} columns are not used as numbers, because of {count} cells of text: {columns}. "
        "The first has {cells}.",
        count=cells.total,
        cells=cells,
    )


def missing_words(name: str, words: list[str], rows: ShortList) -> Note:
    return Note.of(
        "missing_words",
        "Column {columns}: {words!q} {words:counts|count} as missing, in {rows:row|rows} {rows}.",
        columns=[name],
        merged="Words such as {words!q} count as missing, in {count} cells of {notes} columns: {columns}.",
        words=tuple(words),
        rows=rows,
        count=rows.total,
    )


def made_missing(name: str, values: tuple[str, ...], count: int) -> Note:
    undo = Remedy(Message("Use as values again"), lambda settings: settings.with_column(name, missing=()))
    return Note.of(
        "made_missing",
        "Column {columns}: {given!q} {given:counts|count} as missing, in {count:# cell|# cells} (as chosen).",
        columns=[name],
        remedies=[undo],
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
    template = Message(
        "Column {columns}: both {given}% and the cells that are read as {given} count as missing. "
        "To mean only one, give it with its percent sign."
    )
    return Note.of("missing_both_ways", template, "warning", columns=[name], given=value)


def text_as_missing(name: str, cells: ShortList) -> Note:
    return Note.of(
        "text_as_missing",
        "Column {columns}: what is not a number counts as missing: {cells}.",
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
        remedies=[column_remedy(name, _AS_NUMBERS, kind="number")],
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


def declared_missing(name: str, count: int) -> Note:
    return Note.of(
        "declared_missing",
        "Column {columns}: {count:# cell holds|# cells hold} a value that the file declares as missing.",
        columns=[name],
        merged="Values that the file declares as missing are gaps, in {count} cells of {notes} columns: "
        "{columns}.",
        count=count,
    )


def non_answers(name: str, labels: list[str], count: int) -> Note:
    return Note.of(
        NON_ANSWERS,
        "Column {columns}: {labels!q} {labels:counts|count} as missing, in {count:# cell|# cells}.",
        columns=[name],
        remedies=[allow_remedy(NON_ANSWERS, Message("Use their codes as numbers"))],
        merged="Answers such as {labels!q} count as missing, in {count} cells of {notes} columns: {columns}.",
        labels=tuple(labels),
        count=count,
    )


def labels_not_used(name: str, example: str) -> Note:
    return Note.of(
        "labels_not_used",
        "Column {columns} is read as numbers, since few of them have a label, such as {label!q}.",
        columns=[name],
        remedies=[column_remedy(name, AS_CATEGORY, kind="category")],
        merged="{notes} columns are read as numbers, since few of their values have a label: {columns}.",
        label=example,
    )


def doubtful_codes(name: str, labels: Mapping[Any, str]) -> Note:
    codes = tuple(Message("{code!q} for {label!q}", code=code, label=text) for code, text in labels.items())
    return Note.of(
        "doubtful_codes",
        "Column {columns} holds numbers, and also {codes}. Do such codes mean that there is no answer?",
        "warning",
        columns=[name],
        remedies=[treat_as_missing(name, list(map(str, labels)))],
        merged="{notes} columns hold numbers, and also codes such as {codes}: {columns}. "
        "Do such codes mean that there is no answer?",
        codes=codes,
    )


def named_as_codes(name: str) -> Note:
    return Note.of(
        "named_as_codes",
        "Column {columns} is a category, because its name says that its few numbers are codes.",
        columns=[name],
        remedies=[column_remedy(name, _AS_NUMBERS, kind="integer")],
        merged="{notes} columns are categories, because their names say that their numbers are codes: "
        "{columns}.",
    )


def now_dates(name: str) -> Note:
    return Note.of(
        "now_dates",
        "Column {columns} holds dates, but was read as numbers when the recipe was saved. "
        "To use it in a step, take its YEAR or MONTH.",
        "question",
        columns=[name],
        remedies=[column_remedy(name, Message("Keep as dates"), kind="date")],
        merged="{notes} columns hold dates, but were read as numbers when the recipe was saved: {columns}.",
    )


def kind_from_recipe(name: str, kind: Message) -> Note:
    template = Message("Column {columns} is read as {kind}, as when the recipe was saved.")
    merged = Message("{notes} columns are read as when the recipe was saved: {columns}.")
    return Note.of("kind_from_recipe", template, columns=[name], merged=merged, kind=kind)


def cannot_be_feature(name: str, kind: str) -> Note:
    return Note.of(
        "cannot_be_feature",
        "Column {columns} is text, so it cannot be a feature. To use it, make it a category."
        if kind == "text"
        else "Column {columns} is date, so it cannot be a feature. To use it, make it a category.",
        "warning",
        columns=[name],
        merged="{notes} columns are text or dates, so they cannot be features: {columns}. "
        "To use them, make them categories.",
    )


def declared_nominal(name: str) -> Note:
    return Note.of(
        "declared_nominal",
        "Column {columns} is a category, because the file declares it as nominal.",
        columns=[name],
        remedies=[column_remedy(name, _AS_NUMBERS, kind="integer")],
        merged="{notes} columns of numbers are categories, "
        "because the file declares them as nominal: {columns}.",
    )


def number_dates(name: str, example: str) -> Note:
    return Note.of(
        "number_dates",
        "Column {columns} holds dates as numbers, such as {example}. It is not a feature, "
        "and formulas and exports take it as dates.",
        columns=[name],
        remedies=[column_remedy(name, _AS_NUMBERS, kind="number")],
        merged="{notes} columns hold dates as numbers, so they are not features: {columns}.",
        example=example,
    )


def percent_signs_mixed(name: str, cells: ShortList) -> Note:
    flag = command_line("--percent", f"{name}=yes")
    return Note.of(
        "percent_signs_mixed",
        "Column {columns} holds percentages, but {count:# number has|# numbers have} no percent sign: "
        "{cells}. Was the sign left out?",
        "warning",
        columns=[name],
        remedies=[
            Remedy(Message("Read as percentages"), lambda table: table.with_column(name, percent=True), flag)
        ],
        merged="{notes} columns hold percentages, but some numbers have no percent sign: {columns}. "
        "The first has {cells}.",
        count=cells.total,
        cells=cells,
    )


def joined_spellings(name: str, spellings: list[str]) -> Note:
    return Note.of(
        "spellings_joined",
        "Column {columns}: {spellings!q} are the same number. Are they codes that differ?",
        "warning",
        columns=[name],
        remedies=[column_remedy(name, KEEP_APART, kind="category")],
        merged="{notes} columns spell one number in two ways, as in {spellings!q}: {columns}. "
        "Are they codes that differ?",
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
        remedies=[column_remedy(name, KEEP_APART, kind="category")],
        spellings=tuple(spellings),
    )


def treat_as_missing(name: str, values: Sequence[str]) -> Remedy:
    def edit(settings: TableSettings) -> TableSettings:
        return settings.with_column(name, missing=(*settings.choice(name).missing, *values))

    flag = " ".join(command_line("--missing", f"{name}={value}") for value in values)
    return Remedy(_AS_MISSING, edit, flag)


def keep_as_text(name: str) -> Remedy:
    return column_remedy(name, Message("Keep as text"), kind="text")


def column_remedy(name: str, label: Text, **change: Any) -> Remedy:
    """Return the remedy that changes one choice about a column."""
    ((option, value),) = change.items()
    flag = command_line(f"--{option}", f"{name}={value}")
    return Remedy(label, lambda settings: settings.with_column(name, **change), flag)


@dataclass(frozen=True)
class DecimalHint:
    """This is the decimal mark that something outside a column suggests."""

    decimal: DecimalMark
    source: Literal["columns", "recipe", "separator", "settings"]


def other_mark(mark: DecimalMark) -> DecimalMark:
    return "," if mark == "." else "."


def guessed_mark(name: str, example: str, hint: DecimalHint, level: Level = "info") -> Note:
    return Note.of(
        "decimal_mark_guessed",
        _GUESSED_MARK[hint.source, hint.decimal in example],
        level,
        columns=[name],
        remedies=[_use_mark(name, other_mark(hint.decimal))],
        merged="{notes} columns hold numbers such as {example}, whose own cells do not settle the decimal "
        "mark. Check how they are read: {columns}.",
        mark=Message("a decimal point" if hint.decimal == "." else "a decimal comma"),
        **_both_readings(example),
    )


def unsettled_mark(name: str, example: str) -> Note:
    return Note.of(
        "decimal_mark_unsettled",
        "Column {columns} holds numbers such as {example}, which could be about {fraction:.1f} or "
        "{whole}. Nothing in the file settles it, so choose the decimal mark."
        if "." in example
        else "Column {columns} holds numbers such as {example}, which could be {whole} or about "
        "{fraction:.1f}. Nothing in the file settles it, so choose the decimal mark.",
        "question",
        columns=[name],
        remedies=[_use_mark(name, "."), _use_mark(name, ","), keep_as_text(name)],
        merged="{notes} columns hold numbers such as {example}, which could be about {fraction:.1f} or "
        "{whole}: {columns}. Nothing in the file settles it, so choose the decimal mark.",
        **_both_readings(example),
    )


def contradicted_mark(name: str, written: DecimalMark, cell: str, row: int) -> Note:
    return Note.of(
        "decimal_mark_contradicted",
        "Column {columns} is set to a decimal comma, but is written with a point: {cell!q} in row "
        "{row:d}. Change the decimal mark, for this column or for the whole file."
        if written == "."
        else "Column {columns} is set to a decimal point, but is written with a comma: {cell!q} in row "
        "{row:d}. Change the decimal mark, for this column or for the whole file.",
        "question",
        columns=[name],
        remedies=[_use_mark(name, written), keep_as_text(name)],
        flag=f"--decimal {MARK_FLAGS[written]}",
        merged="{notes} columns are written with another decimal mark than they are set to: {columns}. "
        "Change the decimal mark, for these columns or for the whole file.",
        cell=cell,
        row=row,
    )


def _both_readings(example: str) -> dict[str, Any]:
    digits = example.replace(",", ".")
    return {"example": example, "fraction": float(digits), "whole": digits.replace(".", "")}


def _use_mark(name: str, mark: DecimalMark) -> Remedy:
    return column_remedy(
        name, Message("Use a decimal point" if mark == "." else "Use a decimal comma"), decimal=mark
    )
