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
KEEP_APART = Message("Keep them separate")
# The keys are the hint's source, and whether the example's own mark is taken as the decimal mark.
_GUESSED_MARK = {
    ("columns", True): Message(
        "In column {columns}, {example} is read as about {fraction:.1f}, because other columns use {mark}."
    ),
    ("columns", False): Message(
        "In column {columns}, {example} is read as {whole}, because other columns use {mark}."
    ),
    ("recipe", True): Message(
        "In column {columns}, {example} is read as about {fraction:.1f}, "
        "because the recipe was saved with {mark}."
    ),
    ("recipe", False): Message(
        "In column {columns}, {example} is read as {whole}, because the recipe was saved with {mark}."
    ),
    ("separator", True): Message(
        "In column {columns}, {example} is read as about {fraction:.1f}, "
        "because comma-separated files usually use a decimal point."
    ),
    ("settings", False): Message(
        "In column {columns}, {example} is read as {whole}, because the import settings specify {mark}."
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
            "Column {columns} is not used, because all its values are missing.",
            merged="{notes} columns are not used, because all their values are missing: {columns}.",
        )

    def codes_kept(self, example: str) -> Note:
        return self.note(
            "codes_kept_as_text",
            "Column {columns} is not read as numbers, because it contains codes such as {example}.",
            remedies=[self._remedy(_AS_NUMBERS, kind="number")],
            merged="{notes} columns are not read as numbers, because they contain codes such as {example}: "
            "{columns}.",
            example=example,
        )

    def text_among_numbers(self, cells: ShortList, *, few: bool) -> Note:
        return self.note(
            "text_among_numbers" if few else "numbers_and_text",
            "Column {columns} is not read as numbers, because {count:# cell contains|# cells contain} text: "
            "{cells}.",
            "warning",
            remedies=[self._remedy(Message("Treat text as missing"), kind="number")],
            merged="{notes} columns are not read as numbers, because {count} cells contain text: {columns}. "
            "The first column has {cells}.",
            count=cells.total,
            cells=cells,
        )

    def missing_words(self, words: list[str], rows: ShortList) -> Note:
        return self.note(
            "missing_words",
            "In column {columns}, {words!q} {words:is|are} treated as missing in {rows:row|rows} {rows}.",
            merged="Words such as {words!q} are treated as missing in {count} cells of {notes} columns: "
            "{columns}.",
            words=tuple(words),
            rows=rows,
            count=rows.total,
        )

    def made_missing(self, values: tuple[str, ...], count: int) -> Note:
        return self.note(
            "made_missing",
            "In column {columns}, {given!q} {given:is|are} treated as missing in {count:# cell|# cells}, "
            "as you chose.",
            remedies=[Remedy(Message("Restore the values"), self._edit(missing=()))],
            merged="The values that you chose are treated as missing in {count} cells of {notes} columns: "
            "{columns}.",
            given=values,
            count=count,
        )

    def missing_not_found(self, values: list[str]) -> Note:
        return self.note(
            "missing_not_found",
            "Column {columns} does not contain {given!q}, which you chose to treat as missing. "
            "Check the spelling, including capital letters.",
            "warning",
            merged="{notes} columns do not contain a value that you chose to treat as missing: {columns}. "
            "Check the spelling, including capital letters.",
            given=tuple(values),
        )

    def missing_both_ways(self, value: str) -> Note:
        template = Message(
            "In column {columns}, both {given}% and cells read as {given} are treated as missing. "
            "To choose only one, type it with its percent sign."
        )
        return self.note("missing_both_ways", template, "warning", given=value)

    def text_as_missing(self, cells: ShortList) -> Note:
        return self.note(
            "text_as_missing",
            "In column {columns}, {count:# cell is|# cells are} treated as missing, "
            "because {count:it is not a number|they are not numbers}: {cells}.",
            "warning",
            merged="In {notes} columns, {count} cells are treated as missing, because they are not numbers: "
            "{columns}.",
            cells=cells,
            count=cells.total,
        )

    def unit_removed(self, unit: str) -> Note:
        if unit == "%":
            return self.note(
                "percentages",
                "In column {columns}, percentages are read as decimal numbers, so 12% becomes 0.12.",
                remedies=[self._remedy(_AS_TEXT, kind="text")],
                merged="In {notes} columns, percentages are read as decimal numbers, so 12% becomes 0.12: "
                "{columns}.",
            )
        return self.note(
            "currency_sign",
            "In column {columns}, the {sign} sign is removed from the numbers."
            if re.fullmatch(UNIT, unit)
            else "In column {columns}, the unit {sign!q} is removed from the numbers.",
            remedies=[self._remedy(_AS_TEXT, kind="text")],
            merged="The currency sign or unit is removed from the numbers in {notes} columns: {columns}.",
            sign=unit,
        )

    def amounts_with_a_unit(self, unit: str) -> Note:
        return self.note(
            "amounts_with_a_unit",
            "Column {columns} is not read as numbers, because its values include the unit {unit!q}.",
            remedies=[self._remedy(_AS_NUMBERS, kind="number")],
            merged="{notes} columns are not read as numbers, because they contain units such as {unit!q}: "
            "{columns}.",
            unit=unit,
        )

    def trailing_minus(self, example: str) -> Note:
        return self.note(
            "trailing_minus",
            "In column {columns}, numbers that end in a minus sign, such as {example!q}, "
            "are read as negative.",
            remedies=[self._remedy(_AS_TEXT, kind="text")],
            merged="In {notes} columns, numbers that end in a minus sign, such as {example!q}, "
            "are read as negative: {columns}.",
            example=example,
        )

    def bytes_kept(self) -> Note:
        return self.note(
            "bytes_kept",
            "Column {columns} contains binary data. "
            "Parquet exports keep it unchanged, but other formats show it as hexadecimal text.",
            merged="{notes} columns contain binary data: {columns}. "
            "Parquet exports keep it unchanged, but other formats show it as hexadecimal text.",
        )

    def missing_codes(self, codebook: Codebook) -> Iterator[Note]:
        """Count the cells that are missing by the file's declaration, and those with a non-answer's code."""
        if codebook.missing is None:
            return
        declared = declared_missing(codebook.missing, codebook.metadata)
        if declared.any():
            yield self.note(
                "declared_missing",
                "In column {columns}, "
                "{count:# cell contains|# cells contain} a value that the file defines as missing.",
                merged="In {notes} columns, {count} cells contain values that the file defines as missing: "
                "{columns}.",
                count=int(declared.sum()),
            )
        if len(non_answers := codebook.missing.filter(~declared).drop_null()):
            codes = sorted(non_answers.unique().to_pylist())
            yield self.note(
                NON_ANSWERS,
                "In column {columns}, "
                "{labels!q} {labels:is|are} treated as missing in {count:# cell|# cells}.",
                remedies=[allow_remedy(NON_ANSWERS, Message("Use codes as numbers"))],
                merged="Answers such as {labels!q} are treated as missing in {count} cells of {notes} "
                "columns: {columns}.",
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
                "Column {columns} contains numbers, but also the {codes:code|codes} {codes}. "
                "Should {codes:this code|these codes} be treated as missing?",
                "warning",
                remedies=[treat_as_missing(self.name, list(map(str, doubtful)))],
                merged="{notes} columns of numbers also contain codes such as {codes}: {columns}. "
                "Should these codes be treated as missing?",
                codes=tuple(codes),
            )
        else:
            yield self.note(
                "labels_not_used",
                "Column {columns} is read as numbers, because few of its values have a value label, "
                "such as {label!q}.",
                remedies=[self._remedy(AS_CATEGORY, kind="category")],
                merged="{notes} columns are read as numbers, "
                "because few of their values have a value label: {columns}.",
                label=next(iter(labels.values())),
            )

    def named_as_codes(self) -> Note:
        return self.note(
            "named_as_codes",
            "Column {columns} is read as a category, because its name suggests that its numbers are codes.",
            remedies=[self._remedy(_AS_NUMBERS, kind="integer")],
            merged="{notes} columns are read as categories, "
            "because their names suggest that their numbers are codes: {columns}.",
        )

    def now_dates(self) -> Note:
        return self.note(
            "now_dates",
            "Column {columns} contains dates, but the recipe expects numbers. "
            "To get numbers from it, use YEAR or MONTH in a formula.",
            "question",
            remedies=[self._remedy(Message("Keep as dates"), kind="date")],
            merged="{notes} columns contain dates, but the recipe expects numbers: {columns}.",
        )

    def kind_from_recipe(self, kind: Message) -> Note:
        template = Message("The recipe sets the type of column {columns} to {kind}.")
        merged = Message("The recipe sets the types of {notes} columns: {columns}.")
        return self.note("kind_from_recipe", template, merged=merged, kind=kind)

    def cannot_be_feature(self, kind: str) -> Note:
        return self.note(
            "cannot_be_feature",
            "Column {columns} is a text column, so it cannot be a feature. "
            "To use it, change its type to category."
            if kind == "text"
            else "Column {columns} is a date column, so it cannot be a feature. "
            "To use it, change its type to category.",
            "warning",
            merged="{notes} columns cannot be features, because they contain text or dates: {columns}. "
            "To use them, change their type to category.",
        )

    def declared_nominal(self) -> Note:
        return self.note(
            "declared_nominal",
            "Column {columns} is read as a category, because the file defines it as nominal.",
            remedies=[self._remedy(_AS_NUMBERS, kind="integer")],
            merged="{notes} columns of numbers are read as categories, "
            "because the file defines them as nominal: {columns}.",
        )

    def number_dates(self, example: str) -> Note:
        return self.note(
            "number_dates",
            "Column {columns} is not used, because it contains dates written as numbers, such as {example}.",
            remedies=[self._remedy(_AS_NUMBERS, kind="number")],
            merged="{notes} columns are not used, because they contain dates written as numbers: {columns}.",
            example=example,
        )

    def percent_signs_mixed(self, cells: ShortList) -> Note:
        flag = command_line("--percent", f"{self.name}=yes")
        return self.note(
            "percent_signs_mixed",
            "Column {columns} contains percentages, but {count:# number has|# numbers have} no percent "
            "sign: {cells}. {count:Is it a percentage|Are they percentages} too?",
            "warning",
            remedies=[Remedy(Message("Read as percentages"), self._edit(percent=True), flag)],
            merged="{notes} columns contain percentages, but some numbers have no percent sign: {columns}. "
            "The first column has {cells}.",
            count=cells.total,
            cells=cells,
        )

    def joined_spellings(self, spellings: list[str]) -> Note:
        return self.note(
            "spellings_joined",
            "In column {columns}, {spellings!q} are read as the same number. Are they different codes?",
            "warning",
            remedies=[self._remedy(KEEP_APART, kind="category")],
            merged="In {notes} columns, values such as {spellings!q} are read as the same number: "
            "{columns}. Are they different codes?",
            spellings=tuple(spellings),
        )

    def fractions_in_integers(self) -> Note:
        return self.note(
            "fractions_in_integers",
            "Column {columns} is an integer column, but it contains decimal numbers. "
            "They are kept, but values in synthetic rows are rounded.",
            "warning",
            merged="{notes} integer columns contain decimal numbers: {columns}. "
            "Those numbers are kept, but values in synthetic rows are rounded.",
        )

    def joined_classes(self, spellings: list[str]) -> Note:
        return self.note(
            "classes_joined",
            "In column {columns}, {spellings!q} are read as the same number, so they form one class.",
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
            merged="The decimal mark was guessed for numbers such as {example} in {notes} columns: "
            "{columns}. Check that their values are correct.",
            mark=Message("a decimal point" if hint.decimal == "." else "a decimal comma"),
            **_both_readings(example),
        )

    def unsettled_mark(self, example: str) -> Note:
        return self.note(
            "decimal_mark_unsettled",
            "In column {columns}, {example} could mean about {fraction:.1f} or {whole}. "
            "Choose the decimal mark."
            if "." in example
            else "In column {columns}, {example} could mean {whole} or about {fraction:.1f}. "
            "Choose the decimal mark.",
            "question",
            remedies=[self._use_mark("."), self._use_mark(","), self._remedy(_AS_TEXT, kind="text")],
            merged="In {notes} columns, numbers such as {example} could mean about {fraction:.1f} or "
            "{whole}: {columns}. Choose the decimal mark.",
            **_both_readings(example),
        )

    def contradicted_mark(self, written: DecimalMark, cell: str, row: Text) -> Note:
        return self.note(
            "decimal_mark_contradicted",
            "Column {columns} is set to use a decimal comma, but row {row} contains {cell!q}. "
            "Change the decimal mark to a point."
            if written == "."
            else "Column {columns} is set to use a decimal point, but row {row} contains {cell!q}. "
            "Change the decimal mark to a comma.",
            "question",
            remedies=[self._use_mark(written), self._remedy(_AS_TEXT, kind="text")],
            flag=f"--decimal {MARK_FLAGS[written]}",
            merged="{notes} columns do not use the decimal mark that is set for them: {columns}. "
            "Change the decimal mark.",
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
