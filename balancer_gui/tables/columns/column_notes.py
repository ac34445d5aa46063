"""Builds the notes that tell the analyst how a column was read, with the remedies that change the reading."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ...batches.batch import NUMERIC_KINDS
from ...messages import Level, Message, Note, Remedy, ShortList, Text, command_line
from ..settings import DecimalMark, TableSettings, allow_remedy
from .codebook import Codebook, declared_missing, doubtful_codes, valid_labels
from .numbers import UNIT
from .source_column import SourceColumn

NON_ANSWERS = "non_answers"
MARK_FLAGS = {".": "point", ",": "comma"}
_AS_NUMBERS = Message("Read as numbers")
_AS_TEXT = Message("Keep as text")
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


def treat_as_missing(name: str, values: Sequence[str]) -> Remedy:
    def edit(settings: TableSettings) -> TableSettings:
        return settings.with_column(name, missing=(*settings.choice(name).missing, *values))

    flag = " ".join(command_line("--missing", f"{name}={value}") for value in values)
    return Remedy(_AS_MISSING, edit, flag)


def column_remedy(name: str, label: Text, **change: Any) -> Remedy:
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


@dataclass(frozen=True)
class ColumnNotes:
    name: str

    def note(self, kind: str, template: Text, level: Level = "info", /, **details: Any) -> Note:
        return Note.of(kind, template, level, columns=[self.name], **details)

    def empty_column(self) -> Note:
        return self.note(
            "empty_column",
            "Column {columns} holds no values, so it is only carried along.",
            merged="{notes} columns hold no values, so they are only carried along: {columns}.",
        )

    def codes_kept(self, example: str) -> Note:
        return self.note(
            "codes_kept_as_text",
            "Column {columns} holds codes such as {example}, so it is kept as text.",
            remedies=[self._remedy(_AS_NUMBERS, kind="number")],
            merged="{notes} columns hold codes such as {example}, so they are kept as text: {columns}.",
            example=example,
        )

    def text_among_numbers(self, cells: ShortList, *, few: bool) -> Note:
        return self.note(
            "text_among_numbers" if few else "numbers_and_text",
            "Column {columns} is nearly all numbers, and is not used as numbers because of "
            "{count:# cell|# cells}: {cells}."
            if few
            else "Column {columns} mixes numbers and text, and is not used as numbers because of "
            "{count:# cell|# cells}: {cells}.",
            "warning",
            remedies=[self._remedy(_AS_MISSING, kind="number")],
            merged="{notes} columns are not used as numbers, because of {count} cells of text: {columns}. "
            "The first has {cells}.",
            count=cells.total,
            cells=cells,
        )

    def missing_words(self, words: list[str], rows: ShortList) -> Note:
        return self.note(
            "missing_words",
            "Column {columns}: {words!q} {words:counts|count} as missing, in {rows:row|rows} {rows}.",
            merged="Words such as {words!q} count as missing, in {count} cells of {notes} columns: "
            "{columns}.",
            words=tuple(words),
            rows=rows,
            count=rows.total,
        )

    def made_missing(self, values: tuple[str, ...], count: int) -> Note:
        return self.note(
            "made_missing",
            "Column {columns}: {given!q} {given:counts|count} as missing, in {count:# cell|# cells} "
            "(as chosen).",
            remedies=[Remedy(Message("Use as values again"), self._edit(missing=()))],
            merged="The chosen values count as missing, in {count} cells of {notes} columns: {columns}.",
            given=values,
            count=count,
        )

    def missing_not_found(self, values: list[str]) -> Note:
        return self.note(
            "missing_not_found",
            "Column {columns}: {given!q} {given:is|are} set to mean missing, but no filled cell holds "
            "{given:it|them}. Check the spelling and the letter case.",
            "warning",
            merged="{notes} columns lack a value that is set to mean missing: {columns}. "
            "Check the spelling and the letter case.",
            given=tuple(values),
        )

    def missing_both_ways(self, value: str) -> Note:
        template = Message(
            "Column {columns}: both {given}% and the cells that are read as {given} count as missing. "
            "To mean only one, give it with its percent sign."
        )
        return self.note("missing_both_ways", template, "warning", given=value)

    def text_as_missing(self, cells: ShortList) -> Note:
        return self.note(
            "text_as_missing",
            "Column {columns}: what is not a number counts as missing: {cells}.",
            "warning",
            merged="What is not a number counts as missing, in {count} cells of {notes} columns: {columns}.",
            cells=cells,
            count=cells.total,
        )

    def unit_removed(self, unit: str) -> Note:
        if unit == "%":
            return self.note(
                "percentages",
                "Column {columns}: percentages are read as shares: 12% is 0.12.",
                remedies=[self._remedy(_AS_TEXT, kind="text")],
                merged="Percentages are read as shares, so that 12% is 0.12, in {notes} columns: {columns}.",
            )
        return self.note(
            "currency_sign",
            "Column {columns}: the {sign} sign is left off."
            if re.fullmatch(UNIT, unit)
            else "Column {columns}: the unit {sign!q} is left off.",
            remedies=[self._remedy(_AS_TEXT, kind="text")],
            merged="The currency sign or unit is left off in {notes} columns: {columns}.",
            sign=unit,
        )

    def amounts_with_a_unit(self, unit: str) -> Note:
        return self.note(
            "amounts_with_a_unit",
            "Column {columns} is not used as numbers, because of the {unit!q} in its cells.",
            remedies=[self._remedy(_AS_NUMBERS, kind="number")],
            merged="{notes} columns are not used as numbers, because of units such as {unit!q}: {columns}.",
            unit=unit,
        )

    def trailing_minus(self, example: str) -> Note:
        return self.note(
            "trailing_minus",
            "Column {columns}: a minus at the end, as in {example!q}, makes a number negative.",
            remedies=[self._remedy(_AS_TEXT, kind="text")],
            merged="A minus at the end, as in {example!q}, makes a number negative in {notes} columns: "
            "{columns}.",
            example=example,
        )

    def bytes_kept(self) -> Note:
        return self.note(
            "bytes_kept",
            "Column {columns} holds bytes that are not text. "
            "Only Parquet keeps them; elsewhere they are hexadecimal.",
            merged="{notes} columns hold bytes that are not text: {columns}. "
            "Only Parquet keeps them; elsewhere they are hexadecimal.",
        )

    def missing_codes(self, codebook: Codebook) -> Iterator[Note]:
        """Count the cells that are missing by the file's declaration, and those with a non-answer's code."""
        if codebook.missing is None:
            return
        declared = declared_missing(codebook.missing, codebook.metadata)
        if declared.any():
            yield self.note(
                "declared_missing",
                "Column {columns}: {count:# cell holds|# cells hold} a value that the file declares as "
                "missing.",
                merged="Values that the file declares as missing are gaps, in {count} cells of {notes} "
                "columns: {columns}.",
                count=int(declared.sum()),
            )
        if len(non_answers := codebook.missing.filter(~declared).drop_null()):
            codes = sorted(non_answers.unique().to_pylist())
            yield self.note(
                NON_ANSWERS,
                "Column {columns}: {labels!q} {labels:counts|count} as missing, in {count:# cell|# cells}.",
                remedies=[allow_remedy(NON_ANSWERS, Message("Use their codes as numbers"))],
                merged="Answers such as {labels!q} count as missing, in {count} cells of {notes} columns: "
                "{columns}.",
                labels=tuple(codebook.metadata.value_labels.get(code, str(code)) for code in codes),
                count=len(non_answers),
            )

    def unused_labels(self, column: SourceColumn, codebook: Codebook) -> Iterator[Note]:
        """Explain why a column with value labels is read as numbers, or ask about its doubtful codes."""
        labels: dict[Any, str] = valid_labels(column.values, codebook.metadata)
        labels = {code: label for code, label in labels.items() if code not in codebook.non_answers}
        if not labels or column.kind not in NUMERIC_KINDS:
            return
        present = column.levels.values.to_pylist()
        if doubtful := [code for code in doubtful_codes(present, labels) if code in present]:
            codes = (Message("{code!q} for {label!q}", code=code, label=labels[code]) for code in doubtful)
            yield self.note(
                "doubtful_codes",
                "Column {columns} holds numbers, and also {codes}. "
                "Do such codes mean that there is no answer?",
                "warning",
                remedies=[treat_as_missing(self.name, list(map(str, doubtful)))],
                merged="{notes} columns hold numbers, and also codes such as {codes}: {columns}. "
                "Do such codes mean that there is no answer?",
                codes=tuple(codes),
            )
        else:
            yield self.note(
                "labels_not_used",
                "Column {columns} is read as numbers, since few of them have a label, such as {label!q}.",
                remedies=[self._remedy(AS_CATEGORY, kind="category")],
                merged="{notes} columns are read as numbers, since few of their values have a label: "
                "{columns}.",
                label=next(iter(labels.values())),
            )

    def named_as_codes(self) -> Note:
        return self.note(
            "named_as_codes",
            "Column {columns} is a category, because its name says that its few numbers are codes.",
            remedies=[self._remedy(_AS_NUMBERS, kind="integer")],
            merged="{notes} columns are categories, because their names say that their numbers are codes: "
            "{columns}.",
        )

    def now_dates(self) -> Note:
        return self.note(
            "now_dates",
            "Column {columns} holds dates, but was read as numbers when the recipe was saved. "
            "To use it in a step, take its YEAR or MONTH.",
            "question",
            remedies=[self._remedy(Message("Keep as dates"), kind="date")],
            merged="{notes} columns hold dates, but were read as numbers when the recipe was saved: "
            "{columns}.",
        )

    def kind_from_recipe(self, kind: Message) -> Note:
        template = Message("Column {columns} is read as {kind}, as when the recipe was saved.")
        merged = Message("{notes} columns are read as when the recipe was saved: {columns}.")
        return self.note("kind_from_recipe", template, merged=merged, kind=kind)

    def cannot_be_feature(self, kind: str) -> Note:
        return self.note(
            "cannot_be_feature",
            "Column {columns} is text, so it cannot be a feature. To use it, make it a category."
            if kind == "text"
            else "Column {columns} is date, so it cannot be a feature. To use it, make it a category.",
            "warning",
            merged="{notes} columns are text or dates, so they cannot be features: {columns}. "
            "To use them, make them categories.",
        )

    def declared_nominal(self) -> Note:
        return self.note(
            "declared_nominal",
            "Column {columns} is a category, because the file declares it as nominal.",
            remedies=[self._remedy(_AS_NUMBERS, kind="integer")],
            merged="{notes} columns of numbers are categories, "
            "because the file declares them as nominal: {columns}.",
        )

    def number_dates(self, example: str) -> Note:
        return self.note(
            "number_dates",
            "Column {columns} holds dates as numbers, such as {example}. It is not a feature, "
            "and formulas and exports take it as dates.",
            remedies=[self._remedy(_AS_NUMBERS, kind="number")],
            merged="{notes} columns hold dates as numbers, so they are not features: {columns}.",
            example=example,
        )

    def percent_signs_mixed(self, cells: ShortList) -> Note:
        flag = command_line("--percent", f"{self.name}=yes")
        return self.note(
            "percent_signs_mixed",
            "Column {columns} holds percentages, but {count:# number has|# numbers have} no percent sign: "
            "{cells}. Was the sign left out?",
            "warning",
            remedies=[Remedy(Message("Read as percentages"), self._edit(percent=True), flag)],
            merged="{notes} columns hold percentages, but some numbers have no percent sign: {columns}. "
            "The first has {cells}.",
            count=cells.total,
            cells=cells,
        )

    def joined_spellings(self, spellings: list[str]) -> Note:
        return self.note(
            "spellings_joined",
            "Column {columns}: {spellings!q} are the same number. Are they codes that differ?",
            "warning",
            remedies=[self._remedy(KEEP_APART, kind="category")],
            merged="{notes} columns spell one number in two ways, as in {spellings!q}: {columns}. "
            "Are they codes that differ?",
            spellings=tuple(spellings),
        )

    def fractions_in_integers(self) -> Note:
        return self.note(
            "fractions_in_integers",
            "Column {columns} is set to integer but holds fractions. They stay; only new rows are rounded.",
            "warning",
            merged="{notes} columns are set to integer but hold fractions: {columns}. "
            "They stay; only new rows are rounded.",
        )

    def joined_classes(self, spellings: list[str]) -> Note:
        return self.note(
            "classes_joined",
            "Column {columns}: {spellings!q} are the same number, so they count as one class.",
            "warning",
            remedies=[self._remedy(KEEP_APART, kind="category")],
            spellings=tuple(spellings),
        )

    def guessed_mark(self, example: str, hint: DecimalHint, level: Level = "info") -> Note:
        return self.note(
            "decimal_mark_guessed",
            _GUESSED_MARK[hint.source, hint.decimal in example],
            level,
            remedies=[self._use_mark(other_mark(hint.decimal))],
            merged="{notes} columns hold numbers such as {example}, whose own cells do not settle the "
            "decimal mark. Check how they are read: {columns}.",
            mark=Message("a decimal point" if hint.decimal == "." else "a decimal comma"),
            **_both_readings(example),
        )

    def unsettled_mark(self, example: str) -> Note:
        return self.note(
            "decimal_mark_unsettled",
            "Column {columns} holds numbers such as {example}, which could be about {fraction:.1f} or "
            "{whole}. Nothing in the file settles it, so choose the decimal mark."
            if "." in example
            else "Column {columns} holds numbers such as {example}, which could be {whole} or about "
            "{fraction:.1f}. Nothing in the file settles it, so choose the decimal mark.",
            "question",
            remedies=[self._use_mark("."), self._use_mark(","), self._remedy(_AS_TEXT, kind="text")],
            merged="{notes} columns hold numbers such as {example}, which could be about {fraction:.1f} or "
            "{whole}: {columns}. Nothing in the file settles it, so choose the decimal mark.",
            **_both_readings(example),
        )

    def contradicted_mark(self, written: DecimalMark, cell: str, row: int) -> Note:
        return self.note(
            "decimal_mark_contradicted",
            "Column {columns} is set to a decimal comma, but is written with a point: {cell!q} in row "
            "{row:d}. Change the decimal mark, for this column or for the whole file."
            if written == "."
            else "Column {columns} is set to a decimal point, but is written with a comma: {cell!q} in row "
            "{row:d}. Change the decimal mark, for this column or for the whole file.",
            "question",
            remedies=[self._use_mark(written), self._remedy(_AS_TEXT, kind="text")],
            flag=f"--decimal {MARK_FLAGS[written]}",
            merged="{notes} columns are written with another decimal mark than they are set to: {columns}. "
            "Change the decimal mark, for these columns or for the whole file.",
            cell=cell,
            row=row,
        )

    def _edit(self, **change: Any) -> Callable[[TableSettings], TableSettings]:
        return lambda settings: settings.with_column(self.name, **change)

    def _remedy(self, label: Message, **change: Any) -> Remedy:
        return column_remedy(self.name, label, **change)

    def _use_mark(self, mark: DecimalMark) -> Remedy:
        label = Message("Use a decimal point" if mark == "." else "Use a decimal comma")
        return self._remedy(label, decimal=mark)


def _both_readings(example: str) -> dict[str, Any]:
    digits = example.replace(",", ".")
    return {"example": example, "fraction": float(digits), "whole": digits.replace(".", "")}
