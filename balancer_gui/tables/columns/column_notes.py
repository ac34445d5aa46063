"""What is said about how a column was read, and the remedies that go with it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ...messages import Level, Message, Note, Remedy, ShortList, command_line
from ..settings import Mark, TableSettings, allowing
from .number_signs import UNIT

NON_ANSWERS = "non_answers"
ON_MISSING = (NON_ANSWERS, "made_missing", "missing_not_found", "missing_both_ways", "declared_missing")
"""The kinds of note about values that were chosen or declared to mean missing."""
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


def text_among_numbers(name: str, cells: ShortList, *, few: bool) -> Note:
    if few:
        template = (
            "Column {columns} is nearly all numbers, and is not used as numbers because of "
            "{count:# cell|# cells}: {cells}."
        )
    else:
        template = (
            "Column {columns} mixes numbers and text, and is not used as numbers because of "
            "{count:# cell|# cells}: {cells}."
        )
    return Note.of(
        "text_among_numbers" if few else "numbers_and_text",
        template,
        "warning",
        columns=[name],
        remedies=[choose(name, "Treat as missing", kind="number")],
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
        remedies=[allowing(NON_ANSWERS, "Use their codes as numbers")],
        merged="Answers such as {labels!q} count as missing, in {count} cells of {notes} columns: {columns}.",
        labels=tuple(labels),
        count=count,
    )


def labels_not_used(name: str, example: str) -> Note:
    return Note.of(
        "labels_not_used",
        "Column {columns} is read as numbers, since few of them have a label, such as {label!q}.",
        columns=[name],
        remedies=[choose(name, "Make it a category", kind="category")],
        merged="{notes} columns are read as numbers, since few of their values have a label: {columns}.",
        label=example,
    )


def doubtful_codes(name: str, labels: Mapping[Any, str]) -> Note:
    return Note.of(
        "doubtful_codes",
        "Column {columns} holds numbers, and also {codes}. Do such codes mean that there is no answer?",
        "warning",
        columns=[name],
        remedies=[treat_as_missing(name, list(map(str, labels)))],
        merged="{notes} columns hold numbers, and also codes such as {codes}: {columns}. "
        "Do such codes mean that there is no answer?",
        codes=tuple(
            Message("{code!q} for {label!q}", code=code, label=label) for code, label in labels.items()
        ),
    )


def named_as_codes(name: str) -> Note:
    return Note.of(
        "named_as_codes",
        "Column {columns} is a category, because its name says that its few numbers are codes.",
        columns=[name],
        remedies=[choose(name, "Read as numbers", kind="integer")],
        merged="{notes} columns are categories, because their names say that their numbers are codes: "
        "{columns}.",
    )


def may_be_times(name: str) -> Note:
    return Note.of(
        "may_be_times",
        "Column {columns} is used as numbers, but all of them could be Unix times.",
        columns=[name],
        remedies=[choose(name, "Read as dates", kind="date")],
        merged="{notes} columns are used as numbers, but all of those could be Unix times: {columns}.",
    )


def now_dates(name: str) -> Note:
    return Note.of(
        "now_dates",
        "Column {columns} holds dates, but was read as numbers when the recipe was saved. "
        "To use it in a step, take its YEAR or MONTH.",
        "question",
        columns=[name],
        remedies=[choose(name, "Keep as dates", kind="date")],
        merged="{notes} columns hold dates, but were read as numbers when the recipe was saved: {columns}.",
    )


def declared_nominal(name: str) -> Note:
    return Note.of(
        "declared_nominal",
        "Column {columns} is a category, because the file declares it as nominal.",
        columns=[name],
        remedies=[choose(name, "Read as numbers", kind="integer")],
        merged="{notes} columns of numbers are categories, "
        "because the file declares them as nominal: {columns}.",
    )


def number_dates(name: str, example: str) -> Note:
    return Note.of(
        "number_dates",
        "Column {columns} holds dates as numbers, such as {example}. It is not a feature, "
        "and formulas and exports "
        "take it as dates.",
        columns=[name],
        remedies=[choose(name, "Read as numbers", kind="number")],
        merged="{notes} columns hold dates as numbers, so they are not features: {columns}.",
        example=example,
    )


def percent_signs_mixed(name: str, cells: ShortList) -> Note:
    return Note.of(
        "percent_signs_mixed",
        "Column {columns} holds percentages, but {count:# number has|# numbers have} no percent sign: "
        "{cells}. Was the sign left out?",
        "warning",
        columns=[name],
        remedies=[
            Remedy(
                "Read as percentages",
                lambda settings: settings.with_column(name, percent=True),
                command_line("--percent", f"{name}=yes"),
            )
        ],
        merged="{notes} columns hold percentages, but some numbers have no percent sign: {columns}. "
        "The first has {cells}.",
        count=cells.total,
        cells=cells,
    )


def few_far_apart(name: str, values: tuple[str, ...]) -> Note:
    return Note.of(
        "may_be_codes",
        "Column {columns} holds only {values}. If those are codes, new rows should not fall between them.",
        columns=[name],
        remedies=[choose(name, "Make it a category", kind="category")],
        merged="{notes} columns hold only a few whole numbers: {columns}. "
        "If those are codes, new rows should not fall between them.",
        values=values,
    )


def joined_spellings(name: str, spellings: list[str]) -> Note:
    return Note.of(
        "spellings_joined",
        "Column {columns}: {spellings!q} are the same number. Are they codes that differ?",
        "warning",
        columns=[name],
        remedies=[choose(name, "Keep them apart", kind="category")],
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
        remedies=[choose(name, "Keep them apart", kind="category")],
        spellings=tuple(spellings),
    )


def treat_as_missing(name: str, values: Sequence[str]) -> Remedy:
    def edit(settings: TableSettings) -> TableSettings:
        return settings.with_column(name, missing=(*settings.choice(name).missing, *values))

    return Remedy(
        "Treat as missing", edit, " ".join(command_line("--missing", f"{name}={value}") for value in values)
    )


def keep_as_text(name: str) -> Remedy:
    return choose(name, "Keep as text", kind="text")


def choose(name: str, label: str, **change: Any) -> Remedy:
    ((option, value),) = change.items()
    flag = command_line(f"--{option}", f"{name}={value}")
    return Remedy(label, lambda settings: settings.with_column(name, **change), flag)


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
