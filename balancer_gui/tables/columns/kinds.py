"""Giving a column its kind, and the values that go with it."""

import shlex
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ...api.notes import Note, Remedy, rows_named
from ...api.phrases import counted, listed, quoted
from ...numerics.arrays import Ints
from .. import arrow
from ..settings import NUMERIC, ColumnChoice, Kind, Mark
from ..sheet import Cells
from .cell_text import as_text
from .dates import holds_dates
from .labels import tidied
from .likely_kind import can_be_grouped, kind_of_numbers, kind_of_other
from .names import names_a_serial, names_an_id
from .numbers import Numbers, parse_numbers, worth_parsing
from .source_column import SourceColumn
from .spellings import serial_code, thousands_marked, two_spellings

MARK_NAMES = {".": "point", ",": "comma"}


@dataclass(frozen=True)
class Hint:
    """The decimal mark that the rest of the file suggests, and why."""

    decimal: Mark
    reason: str


class ColumnReader:
    """Reads in two steps, since one column's numbers can hint at how to read another's."""

    def __init__(self, name: str, cells: Cells, choice: ColumnChoice, file_rows: Ints) -> None:
        as_numbers = choice.kind in (None, *NUMERIC) and choice.decimal in (None, cells.decimal)
        if cells.as_saved and (names_an_id(name) or names_a_serial(name) or not as_numbers):
            cells = cells.as_saved()
        self.name, self.cells, self.choice, self.file_rows = name, cells, choice, file_rows
        self.numbers = self._find_numbers()

    def _find_numbers(self) -> Numbers | None:
        """The column's numbers, unless it plainly holds something else."""
        values, wanted = self.cells.values, self.choice.kind in NUMERIC
        if arrow.is_numeric(values):
            return Numbers(values, self.cells.decimal)
        if pa.types.is_boolean(values.type) and wanted:
            return Numbers(values.cast(pa.int64()))
        if not wanted and (
            self.cells.typed or self.choice.kind in ("text", "date") or not worth_parsing(values)
        ):
            return None
        return parse_numbers(as_text(values), self.choice.decimal, self.cells.stored_numbers)

    def read(self, hint: Hint | None) -> SourceColumn:
        numbers, kind = self.numbers, self.choice.kind or self.cells.declared
        if numbers is None or kind in ("text", "date"):
            column = self._as_saved(kind)
        elif kind == "category":
            column = self._as_category(numbers)
        elif other := self._the_other_mark(numbers):
            column = self._as_saved("text", self._contradiction(numbers, other))
        elif kind is None and (instead := self._not_really_numbers(numbers)):
            column = instead
        elif numbers.unsettled and hint is None:
            column = self._as_saved("text", self._question(numbers.unsettled))
        elif numbers.unsettled and hint is not None:
            settled = parse_numbers(as_text(self.cells.values), hint.decimal, self.cells.stored_numbers)
            column = self._as_numbers(settled, self._guessed_mark(numbers.unsettled, hint))
        else:
            column = self._as_numbers(numbers)
        return tidied(column, self.choice.merges)

    def joined_classes(self, target: SourceColumn) -> list[Note]:
        if not pa.types.is_floating(target.values.type) or self.cells.typed:
            return []
        cells = self.cells.as_saved() if self.cells.as_saved else self.cells
        if not (pair := two_spellings(cells.values, target.values)):
            return []
        text = f"Column '{self.name}': {quoted(pair)} are the same number, so they count as one class."
        return [Note.plain(text, "warning", (self._choose("Keep them apart", kind="category"),))]

    def doubted_mark(self, column: SourceColumn, mark: Mark) -> SourceColumn:
        """For a file whose separator suggests another decimal mark than its import settings have."""
        if not (example := thousands_marked(self.cells.values, column.values, mark)):
            return column
        note = self._guessed_mark(
            example, Hint(mark, f"the import settings have a decimal {MARK_NAMES[mark]}")
        )
        return replace(column, notes=(*column.notes, replace(note, level="warning")))

    def _the_other_mark(self, numbers: Numbers) -> Mark | None:
        """The mark that reads every cell, if the chosen one does not."""
        if self.choice.decimal is None or not len(numbers.strays):
            return None
        other: Mark = "," if self.choice.decimal == "." else "."
        fits = not len(parse_numbers(as_text(self.cells.values), other, self.cells.stored_numbers).strays)
        return other if fits else None

    def _contradiction(self, numbers: Numbers, other: Mark) -> Note:
        return Note.plain(
            f"Column '{self.name}' is set to a decimal {MARK_NAMES['.' if other == ',' else ',']}, "
            "but is written "
            f"with a {MARK_NAMES[other]}: {self._named(numbers.strays[:1])}. "
            "Change the decimal mark, for this "
            "column or for the whole file (--decimal).",
            "question",
            (self._choose_mark(other), self._choose("Keep as text", kind="text")),
        )

    def _as_saved(self, kind: Kind | None, *notes: Note) -> SourceColumn:
        values = self.cells.values
        if kind == "category" and not can_be_grouped(values):
            values = as_text(values)
        return SourceColumn(self.name, kind or kind_of_other(values), values, notes=notes)

    def _as_category(self, numbers: Numbers) -> SourceColumn:
        """Numbers stay numbers, unless that would drop a label or join two, as it would 1.1 and 1.10."""
        if not (
            len(numbers.words) or len(numbers.strays) or numbers.code or numbers.unit or numbers.unsettled
        ):
            column = SourceColumn(self.name, "category", numbers.values, numbers.decimal)
            if len(column.levels) == pc.count_distinct(self.cells.values).as_py():
                return column
        return self._as_saved("category")

    def _not_really_numbers(self, numbers: Numbers) -> SourceColumn | None:
        strays, cells = numbers.strays, self.cells.values
        if not numbers.count and not len(strays):
            return self._as_saved(
                "text", Note.plain(f"Column '{self.name}' holds no values, so it is only carried along.")
            )
        if len(strays) > max(0.2 * (numbers.count + len(strays)), 1) or len(strays) >= numbers.count > 0:
            mixed = numbers.count >= len(strays) and not holds_dates(cells) and not numbers.code
            return self._as_saved(
                None, *([self._strays_found(strays, "mixes numbers and text")] if mixed else [])
            )
        if not numbers.count:
            return self._as_saved(None)
        if code := numbers.code or (names_a_serial(self.name) and serial_code(cells, numbers.values)):
            text = f"Column '{self.name}' holds codes such as {code}, so it is kept as text."
            return self._as_saved(
                None, Note.plain(text, remedies=(self._choose("Read as numbers", kind="number"),))
            )
        if arrow.is_text(cells) and names_an_id(self.name) and not as_text(numbers.values).equals(cells):
            return self._as_saved("text")
        if len(strays):
            # A few levels such as 0, 1, 2 and '3+' are a category, and not numbers with a slip among them.
            few = pc.count_distinct(cells).as_py() <= min(10, numbers.count // 3)
            return self._as_saved(
                "category" if few else "text", self._strays_found(strays, "is nearly all numbers")
            )
        return None

    def _as_numbers(self, numbers: Numbers, *given: Note) -> SourceColumn:
        notes, cells = list(given), as_text(self.cells.values) if len(numbers.words) else None
        if cells is not None:
            words = quoted(pc.unique(cells.take(numbers.words)).to_pylist())
            where = rows_named(self.file_rows[numbers.words])
            notes.append(Note.plain(f"Column '{self.name}': {words} counts as missing, in {where}."))
        if len(numbers.strays):
            text = (
                f"Column '{self.name}': what is not a number counts as missing: "
                f"{self._named(numbers.strays)}."
            )
            notes.append(Note.plain(text, "warning"))
        if numbers.unit:
            how = (
                "percentages are read as shares: 12% is 0.12"
                if numbers.unit == "%"
                else f"the {numbers.unit} sign is left off"
            )
            notes.append(
                Note.plain(
                    f"Column '{self.name}': {how}.", remedies=(self._choose("Keep as text", kind="text"),)
                )
            )
        kind = kind_of_numbers(numbers.values)
        if self.choice.kind == "integer" and kind == "number":
            text = (
                f"Column '{self.name}' is set to integer but holds fractions. "
                "They stay; only new rows are rounded."
            )
            notes.append(Note.plain(text, "warning"))
        return SourceColumn(
            self.name, self.choice.kind or kind, numbers.values, numbers.decimal, tuple(notes)
        )

    def _strays_found(self, strays: Ints, finding: str) -> Note:
        return Note.plain(
            f"Column '{self.name}' {finding}, and is not used as numbers because of "
            f"{counted(len(strays), 'cell')}: {self._named(strays)}.",
            "warning",
            (self._choose("Treat as missing", kind="number"),),
        )

    def _named(self, positions: Ints) -> str:
        cells = as_text(self.cells.values.take(positions[:5])).to_pylist()
        shown = [
            f"{quoted([cell])} in row {row}"
            for cell, row in zip(cells, self.file_rows[positions], strict=False)
        ]
        return listed(shown, total=len(positions))

    def _question(self, example: str) -> Note:
        return Note.plain(
            f"Column '{self.name}' holds numbers such as {example}, "
            f"which could be {_meaning(example, '.')} or "
            f"{_meaning(example, ',')}. Nothing in the file settles it, so choose the decimal mark.",
            "question",
            (self._choose_mark("."), self._choose_mark(","), self._choose("Keep as text", kind="text")),
        )

    def _guessed_mark(self, example: str, hint: Hint) -> Note:
        return Note.plain(
            f"Column '{self.name}': {example} is read as {_meaning(example, hint.decimal)}, "
            f"because {hint.reason}.",
            remedies=(self._choose_mark("," if hint.decimal == "." else "."),),
        )

    def _choose_mark(self, mark: Mark) -> Remedy:
        return self._choose(f"Use a decimal {MARK_NAMES[mark]}", decimal=mark)

    def _choose(self, label: str, **change: Any) -> Remedy:
        name, ((option, value),) = self.name, change.items()
        flag = f"--{option} {shlex.quote(f'{name}={value}')}"
        return Remedy(label, lambda settings: settings.with_column(name, **change), flag)


def as_target(column: SourceColumn) -> SourceColumn:
    """Whatever it held, a target's values are classes."""
    if column.kind == "category":
        return column
    values = column.values if can_be_grouped(column.values) else as_text(column.values)
    return tidied(replace(column, kind="category", values=values), {})


def _meaning(example: str, decimal: Mark) -> str:
    digits = example.replace(",", ".")
    return f"about {float(digits):.1f}" if decimal in example else digits.replace(".", "")
