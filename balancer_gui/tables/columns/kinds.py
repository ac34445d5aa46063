"""Giving a column its kind, and the values that go with it."""

from dataclasses import replace
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...batches.batch import NUMERIC, Kind
from ...messages import MOST_LISTED, Message, Note, ShortList
from ...numerics import arrow
from ...numerics.arrays import Ints
from ...numerics.cell_text import as_text
from ...numerics.levels import Levels
from ..settings import ColumnChoice, Mark
from ..sheet import Cells
from . import column_notes
from .codebook import Codebook, declared_missing, doubtful_codes, valid_labels
from .column_notes import Hint, other_mark
from .dates.date_spellings import holds_dates
from .dates.number_dates import holds_number_dates
from .labels import with_chosen_merges
from .likely_kind import are_few_codes, can_be_grouped, is_a_numbered_tick_box, kind_of_numbers, kind_of_other
from .names import names_a_class, names_a_code, names_a_numbered_thing, names_an_entity, names_an_id
from .number_signs import likely_unit, number_format
from .numbers import Numbers, parse_numbers, worth_parsing
from .source_column import SourceColumn
from .spellings import (
    exponent_code,
    has_exponents,
    serial_code,
    spelled_two_ways,
    thousands_marked,
    two_spellings,
)


class ColumnReader:
    """Reads in two steps, since one column's numbers can hint at how to read another's."""

    def __init__(
        self,
        name: str,
        cells: Cells,
        choice: ColumnChoice,
        file_rows: Ints,
        codebook: Codebook,
        numbers: Numbers | None = None,
    ) -> None:
        """`numbers` are the column's own, if they have been found already."""
        self.codebook = codebook
        as_numbers = choice.kind in (None, *NUMERIC) and choice.decimal in (None, cells.decimal)
        if cells.as_saved and (names_an_id(name) or names_a_code(name) or not as_numbers):
            cells = cells.as_saved()
        self.name, self.cells, self.choice, self.file_rows = name, cells, choice, file_rows
        self.numbers = numbers or self._find_numbers()

    @property
    def proven_marks(self) -> set[Mark]:
        """The decimal mark that this column suggests for the others, if any."""
        if self.numbers and self.numbers.decimal and not len(self.numbers.strays):
            return {self.numbers.decimal}
        return set()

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
        return self._parsed(self.choice.decimal)

    def _parsed(self, mark: Mark | None) -> Numbers:
        cells, wanted = self.cells, self.choice.kind in NUMERIC
        return parse_numbers(as_text(cells.values), mark, cells.stored_numbers, any_unit=wanted)

    def read(self, hint: Hint | None) -> SourceColumn:
        numbers, kind = self.numbers, self.choice.read_as or self.cells.declared
        if numbers is None or kind in ("text", "date"):
            column = self._as_saved(kind)
        elif kind == "category":
            column = self._as_category(numbers)
        elif other := self._the_other_mark(numbers):
            cell = self._cells_at(numbers.strays).first[0]
            column = self._as_saved(
                "text",
                column_notes.contradicted_mark(self.name, other, cell.values["text"], cell.values["row"]),
            )
        elif kind is None and (instead := self._not_really_numbers(numbers)):
            column = instead
        elif numbers.unsettled and hint is None:
            column = self._as_saved("text", column_notes.unsettled_mark(self.name, numbers.unsettled))
        elif numbers.unsettled and hint is not None:
            settled = self._parsed(hint.decimal)
            column = self._as_numbers(settled, column_notes.guessed_mark(self.name, numbers.unsettled, hint))
        else:
            column = self._as_numbers(numbers)
        return with_chosen_merges(self._with_codebook(column), self.choice.merges)

    def as_target(self, column: SourceColumn) -> SourceColumn:
        """Whatever it held, a target's values are classes."""
        column = self._with_plus_signs(column)
        if column.kind == "category":
            return column
        values = column.values if can_be_grouped(column.values) else as_text(column.values)
        return replace(column, kind="category", values=values)

    def joined_classes(self, target: SourceColumn) -> list[Note]:
        if not pa.types.is_floating(target.values.type) or self.cells.typed:
            return []
        cells = self.cells.as_saved() if self.cells.as_saved else self.cells
        if not (pair := two_spellings(cells.values, target.values)):
            return []
        return [column_notes.joined_classes(self.name, pair)]

    def doubted_mark(self, column: SourceColumn, mark: Mark) -> SourceColumn:
        """For a file whose separator suggests another decimal mark than its import settings have."""
        if not (example := thousands_marked(self.cells.values, column.values, mark)):
            return column
        note = column_notes.guessed_mark(self.name, example, Hint(mark, "settings"), "warning")
        return replace(column, notes=(*column.notes, note))

    def _with_codebook(self, column: SourceColumn) -> SourceColumn:
        book, notes = self.codebook, []
        if book.missing is not None:
            notes += _on_missing_codes(self.name, book)
        if book.metadata.value_labels and not book.codes and not self.choice.kind:
            notes += _on_labelled_numbers(column, book)
        unit = self.numbers.unit if self.numbers and arrow.is_numeric(column.values) else ""
        if unit and not book.metadata.number_format:
            book = book.but(number_format=number_format(unit, self.cells.values))
        if self.choice.percent not in (None, book.has_percent_signs) and arrow.is_numeric(column.values):
            book = book.but(number_format="0%" if self.choice.percent else "")
            column = _moved_point(column, -2 if self.choice.percent else 2)
        is_same = book is column.codebook and not notes
        return column if is_same else replace(column, notes=(*column.notes, *notes), codebook=book)

    def _with_plus_signs(self, column: SourceColumn) -> SourceColumn:
        """Labels such as +1 and -1 stay as they are spelled."""
        cells = self.cells.values
        if not (arrow.is_text(cells) and pa.types.is_integer(column.values.type)):
            return column
        if self.choice.kind in NUMERIC or not pc.any(pc.starts_with(cells, "+")).as_py():
            return column
        return replace(column, values=arrow.blanked(cells, arrow.flags(column.values.is_null())))

    def _the_other_mark(self, numbers: Numbers) -> Mark | None:
        """The mark that reads every cell, if the chosen one does not."""
        if self.choice.decimal is None or not len(numbers.strays):
            return None
        other = other_mark(self.choice.decimal)
        fits = not len(self._parsed(other).strays)
        return other if fits else None

    def _as_saved(self, kind: Kind | None, *notes: Note) -> SourceColumn:
        values = self.cells.values
        if kind == "category" and not can_be_grouped(values):
            values = as_text(values)
        if "binary" in str(values.type) and not pa.types.is_nested(values.type):
            notes = (*notes, column_notes.bytes_kept(self.name))
        elif not (kind or notes or self.cells.typed) and (unit := likely_unit(values)):
            notes = (column_notes.amounts_with_a_unit(self.name, unit),)
        return SourceColumn(self.name, kind or kind_of_other(values), values, notes=notes)

    def _as_category(self, numbers: Numbers) -> SourceColumn:
        """Numbers stay numbers, unless that would drop a label or join two, as it would 1.1 and 1.10."""
        if not (
            has_exponents(self.cells.values)
            or len(numbers.words)
            or len(numbers.strays)
            or numbers.code
            or numbers.unit
            or numbers.unsettled
        ):
            column = SourceColumn(self.name, "category", numbers.values, numbers.decimal)
            if len(column.levels) == pc.count_distinct(self.cells.values).as_py():
                return self._with_plus_signs(column)
        return self._as_saved("category")

    def _not_really_numbers(self, numbers: Numbers) -> SourceColumn | None:
        strays, cells = numbers.strays, self.cells.values
        if not numbers.count and not len(strays):
            return self._as_saved("text", column_notes.empty_column(self.name))
        if len(strays) > max(0.2 * (numbers.count + len(strays)), 1) or len(strays) >= numbers.count > 0:
            if numbers.count < len(strays) or holds_dates(cells) or numbers.code:
                return self._as_saved(None)
            note = column_notes.text_among_numbers(self.name, self._cells_at(strays), few=False)
            return self._as_saved(None, note)
        if not numbers.count:
            return self._as_saved(None)
        if (
            code := numbers.code
            or exponent_code(cells)
            or (names_a_code(self.name) and serial_code(cells, numbers.values))
        ):
            return self._as_saved(None, column_notes.codes_kept(self.name, code))
        if arrow.is_text(cells) and names_an_id(self.name) and not as_text(numbers.values).equals(cells):
            return self._as_saved("text")
        if len(strays):
            # A few levels such as 0, 1, 2 and '3+' are a category, and not numbers with a slip among them.
            few_levels = pc.count_distinct(cells).as_py() <= min(10, numbers.count // 3)
            note = column_notes.text_among_numbers(self.name, self._cells_at(strays), few=not few_levels)
            return self._as_saved("category" if few_levels else "text", note)
        return None

    def _as_numbers(self, numbers: Numbers, *given: Note) -> SourceColumn:
        notes = list(given)
        if len(numbers.words):
            words = pc.unique(as_text(self.cells.values.take(numbers.words))).to_pylist()
            notes.append(
                column_notes.missing_words(self.name, words, ShortList.of(self.file_rows[numbers.words]))
            )
        if len(numbers.strays):
            notes.append(column_notes.text_as_missing(self.name, self._cells_at(numbers.strays)))
        if numbers.unit:
            notes.append(column_notes.unit_removed(self.name, numbers.unit))
        if numbers.trailing_minus:
            notes.append(column_notes.trailing_minus(self.name, numbers.trailing_minus))
        is_guessed = not (self.choice.kind or self.cells.declared)
        if is_guessed and (pair := spelled_two_ways(self.cells.values, numbers)):
            notes.append(column_notes.joined_spellings(self.name, pair))
        if len(bare := self._without_percent_signs(numbers)):
            if self.choice.percent is None:
                notes.append(column_notes.percent_signs_mixed(self.name, self._cells_at(bare)))
            else:
                numbers = replace(numbers, values=_with_point_moved(numbers.values, -2, bare))
        kind = kind_of_numbers(numbers.values)
        if is_guessed and kind == "integer" and self._holds_codes(numbers.values, notes):
            kind = "category"
        if self.choice.kind == "integer" and kind == "number":
            notes.append(column_notes.fractions_in_integers(self.name))
        return SourceColumn(
            self.name, self.choice.read_as or kind, numbers.values, numbers.decimal, tuple(notes)
        )

    def _without_percent_signs(self, numbers: Numbers) -> Ints:
        """Return the positions of the numbers that lack the sign which others have. 0 is 0 either way."""
        if numbers.unit != "%":
            return np.empty(0, np.intp)
        sizes = np.abs(arrow.floats(numbers.values))
        is_bare = (sizes > 0) & ~arrow.matches(as_text(self.cells.values), "[%％]")
        if self.cells.stored_numbers is not None:  # A worksheet stores 5% as 0.05.
            is_bare &= ~(self.cells.stored_numbers & ((sizes <= 1) | self.codebook.has_percent_signs))
        return np.flatnonzero(is_bare)

    def _holds_codes(self, values: pa.Array, notes: list[Note]) -> bool:
        """Return whether the whole numbers stand for things, so that nothing lies between two of them."""
        if _names_codes(self.name) and are_few_codes(values):
            return True
        if names_a_numbered_thing(self.name) and are_few_codes(values):
            notes.append(column_notes.named_as_codes(self.name))
            return True
        about = self.codebook.metadata
        if about.measure == "nominal" and not about.value_labels and are_few_codes(values):
            notes.append(column_notes.declared_nominal(self.name))
            return True
        return is_a_numbered_tick_box(values)

    def _cells_at(self, positions: Ints) -> ShortList:
        """Quote the first few of these cells, each with its row."""
        first = positions[:MOST_LISTED]
        cells = as_text(self.cells.values.take(first)).to_pylist()
        places = zip(cells, self.file_rows[first].tolist(), strict=True)
        quotes = (Message("{text!q} in row {row:d}", text=text, row=row) for text, row in places)
        return ShortList(tuple(quotes), len(positions))


def _names_codes(name: str) -> bool:
    """Whether its numbers stand for things, as those of 'branch_id' do. Nothing lies between two of those."""
    return names_an_id(name) or names_an_entity(name) or names_a_class(name)


def with_number_dates(column: SourceColumn) -> SourceColumn:
    """Return the column with the kind 'date' if its numbers are dates. Its cells do not change."""
    if column.kind not in NUMERIC or not holds_number_dates(column.name, column.values):
        return column
    example = as_text(column.values.drop_null()[:1])[0].as_py()
    return replace(
        column, kind="date", notes=(*column.notes, column_notes.number_dates(column.name, example))
    )


def _on_missing_codes(name: str, book: Codebook) -> list[Note]:
    assert book.missing is not None
    declared = declared_missing(book.missing, book.metadata)
    notes = [column_notes.declared_missing(name, int(declared.sum()))] if declared.any() else []
    if len(unanswered := book.missing.filter(~declared).drop_null()):
        codes = sorted(unanswered.unique().to_pylist())
        labels = [book.metadata.value_labels.get(code, str(code)) for code in codes]
        notes.append(column_notes.non_answers(name, labels, len(unanswered)))
    return notes


def _on_labelled_numbers(column: SourceColumn, book: Codebook) -> list[Note]:
    labels: dict[Any, str] = valid_labels(column.values, book.metadata)
    labels = {code: label for code, label in labels.items() if code not in book.non_answers}
    if not labels or column.kind not in NUMERIC:
        return []
    present = column.levels.values.to_pylist()
    if doubtful := {code: labels[code] for code in doubtful_codes(present, labels) if code in present}:
        return [column_notes.doubtful_codes(column.name, doubtful)]
    return [column_notes.labels_not_used(column.name, next(iter(labels.values())))]


def _moved_point(column: SourceColumn, places: int) -> SourceColumn:
    values = _with_point_moved(column.values, places, np.arange(len(column.values)))
    notes = tuple(note for note in column.notes if note.kind != "percentages")
    return replace(column, kind="number", values=values, notes=notes)


def _with_point_moved(values: pa.Array, places: int, positions: Ints) -> pa.Array:
    """Move the decimal point of these cells as in the text, since 5.1 / 100 is not quite 0.051."""
    levels, numbers = Levels.of(values.take(positions)), arrow.floats(values).copy()
    moved = [float(Decimal(name).scaleb(places)) for name in levels.names]
    numbers[positions] = np.array([*moved, np.nan])[levels.codes]
    return pa.array(numbers, from_pandas=True)
