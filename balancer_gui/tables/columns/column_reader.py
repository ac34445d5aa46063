"""Decides one column's kind, parses its raw cells (as classes, for a target), and notes every guess."""

from dataclasses import replace
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...batches.batch import NUMERIC_KINDS, Kind
from ...messages import MOST_LISTED, Message, Note, ShortList
from ...numerics import arrow
from ...numerics.arrays import Ints
from ...numerics.cell_text import as_text
from ...numerics.levels import Levels
from ..settings import ColumnChoice, DecimalMark
from ..sheet import Cells, Sheet
from . import likely_kind, spellings
from .codebook import Codebook
from .column_notes import ColumnNotes, DecimalHint, other_mark
from .dates.date_formats import holds_dates
from .dates.number_dates import holds_number_dates
from .labels import with_chosen_merges
from .names import names_a_class, names_a_code, names_a_numbered_thing, names_an_entity, names_an_id
from .numbers import Numbers, likely_unit, number_format, parse_numbers, worth_parsing
from .source_column import SourceColumn


class ColumnReader:
    """Parses a column on creation, but decides its kind in `read`, as others may show the decimal mark."""

    def __init__(
        self,
        name: str,
        cells: Cells,
        choice: ColumnChoice,
        sheet: Sheet,
        codebook: Codebook,
        numbers: Numbers | None = None,
    ) -> None:
        """Give `numbers` if the column's numbers have already been parsed."""
        as_numbers = choice.kind in (None, *NUMERIC_KINDS) and choice.decimal in (None, cells.decimal)
        if cells.as_saved and (names_an_id(name) or names_a_code(name) or not as_numbers):
            cells = cells.as_saved()
        self.name = name
        self.notes = ColumnNotes(name)
        self.cells = cells
        self.choice = choice
        self.sheet = sheet
        self.codebook = codebook
        self.numbers = numbers or self._find_numbers()

    @property
    def proven_marks(self) -> set[DecimalMark]:
        """Return the decimal mark that this column suggests for the others, if there is one."""
        numbers = self.numbers
        return {numbers.decimal} if numbers and numbers.decimal and not len(numbers.unparsed) else set()

    def _find_numbers(self) -> Numbers | None:
        """Parse the column's numbers, unless it clearly holds something else."""
        values = self.cells.values
        if arrow.is_numeric(values):
            return Numbers(values, self.cells.decimal)
        if self.choice.kind not in NUMERIC_KINDS:
            if self.cells.typed or self.choice.kind in ("text", "date") or not worth_parsing(values):
                return None
        elif pa.types.is_boolean(values.type):
            return Numbers(values.cast(pa.int64()))
        return self._parse(self.choice.decimal)

    def _parse(self, mark: DecimalMark | None) -> Numbers:
        any_unit = self.choice.kind in NUMERIC_KINDS
        return parse_numbers(as_text(self.cells.values), mark, self.cells.stored_numbers, any_unit=any_unit)

    def read(self, hint: DecimalHint | None) -> SourceColumn:
        numbers = self.numbers
        kind = self.choice.read_as or self.cells.declared
        if numbers is None or kind in ("text", "date"):
            column = self._as_saved(kind)
        elif kind == "category":
            column = self._as_category(numbers)
        elif other := self._better_mark(numbers):
            cell = self._cells_at(numbers.unparsed).first[0].values
            column = self._as_saved("text", self.notes.contradicted_mark(other, cell["text"], cell["row"]))
        elif kind is None and (instead := self._as_text_if_not_numbers(numbers)):
            column = instead
        elif not (example := numbers.ambiguous_cell):
            column = self._as_numbers(numbers)
        elif hint is None:
            column = self._as_saved("text", self.notes.unsettled_mark(example))
        else:
            column = self._as_numbers(self._parse(hint.decimal), self.notes.guessed_mark(example, hint))
        return with_chosen_merges(self._with_codebook(column), self.choice.merges)

    def as_target(self, column: SourceColumn) -> SourceColumn:
        """Return the column as a category, since a target's values are classes whatever their type."""
        column = self._with_plus_signs(column)
        if column.kind == "category":
            return column
        values = column.values if likely_kind.can_be_grouped(column.values) else as_text(column.values)
        return replace(column, kind="category", values=values)

    def joined_classes(self, target: SourceColumn) -> list[Note]:
        """Warn if two labels, such as 1.1 and 1.10, became one class by being read as numbers."""
        if not pa.types.is_floating(target.values.type) or self.cells.typed:
            return []
        cells = self.cells.as_saved() if self.cells.as_saved else self.cells
        pair = spellings.two_spellings(cells.values, target.values)
        return [self.notes.joined_classes(pair)] if pair else []

    def with_mark_warning(self, column: SourceColumn, mark: DecimalMark) -> SourceColumn:
        """Warn where the file's separator suggests another decimal mark than the import settings have."""
        if not (example := spellings.cell_with_thousands_mark(self.cells.values, column.values, mark)):
            return column
        note = self.notes.guessed_mark(example, DecimalHint(mark, "settings"), "warning")
        return replace(column, notes=(*column.notes, note))

    def _with_codebook(self, column: SourceColumn) -> SourceColumn:
        codebook = self.codebook
        notes = list(self.notes.missing_codes(codebook))
        if codebook.metadata.value_labels and not codebook.codes and not self.choice.kind:
            notes += self.notes.unused_labels(column, codebook)
        unit = self.numbers.unit if self.numbers and arrow.is_numeric(column.values) else ""
        if unit and not codebook.metadata.number_format:
            codebook = codebook.but(number_format=number_format(unit, self.cells.values))
        if self.choice.percent not in (None, codebook.has_percent_signs) and arrow.is_numeric(column.values):
            codebook = codebook.but(number_format="0%" if self.choice.percent else "")
            places = -2 if self.choice.percent else 2
            values = _with_point_moved(column.values, places, np.arange(len(column.values)))
            kept = tuple(note for note in column.notes if note.kind != "percentages")
            column = replace(column, kind="number", values=values, notes=kept)
        is_same = codebook is column.codebook and not notes
        return column if is_same else replace(column, notes=(*column.notes, *notes), codebook=codebook)

    def _with_plus_signs(self, column: SourceColumn) -> SourceColumn:
        """Return the column with its original text if it has labels such as +1, to keep their plus."""
        cells = self.cells.values
        if not (arrow.is_text(cells) and pa.types.is_integer(column.values.type)):
            return column
        if self.choice.kind in NUMERIC_KINDS or not pc.any(pc.starts_with(cells, "+")).as_py():
            return column
        return replace(column, values=arrow.with_nulls(cells, arrow.flags(column.values.is_null())))

    def _better_mark(self, numbers: Numbers) -> DecimalMark | None:
        """Return the other decimal mark if it can read every cell and the chosen mark cannot."""
        if self.choice.decimal is None or not len(numbers.unparsed):
            return None
        other = other_mark(self.choice.decimal)
        return None if len(self._parse(other).unparsed) else other

    def _as_saved(self, kind: Kind | None, *notes: Note) -> SourceColumn:
        """Return the column with its cells unparsed. Its kind is guessed if none is given."""
        values = self.cells.values
        if kind == "category" and not likely_kind.can_be_grouped(values):
            values = as_text(values)
        if "binary" in str(values.type) and not pa.types.is_nested(values.type):
            notes = (*notes, self.notes.bytes_kept())
        elif not (kind or notes or self.cells.typed) and (unit := likely_unit(values)):
            notes = (self.notes.amounts_with_a_unit(unit),)
        column = SourceColumn(self.name, kind or "category", values, notes=notes)
        if (
            kind is None
            and (guess := likely_kind.kind_of_non_numbers(values, lambda: len(column.levels))) != "category"
        ):
            return replace(column, kind=guess)
        return column

    def _as_category(self, numbers: Numbers) -> SourceColumn:
        """Make a category of numbers, or of text if numbers would drop a label or join 1.1 and 1.10."""
        has_text = len(numbers.words) or len(numbers.unparsed) or numbers.code or numbers.unit
        if not (has_text or numbers.ambiguous_cell or spellings.has_exponents(self.cells.values)):
            column = SourceColumn(self.name, "category", numbers.values, numbers.decimal)
            if len(column.levels) == pc.count_distinct(self.cells.values).as_py():
                return self._with_plus_signs(column)
        return self._as_saved("category")

    def _as_text_if_not_numbers(self, numbers: Numbers) -> SourceColumn | None:
        """Return the column as it was saved if it is empty, holds codes, or has text among its numbers."""
        unparsed = numbers.unparsed
        cells = self.cells.values
        if not numbers.count and not len(unparsed):
            return self._as_saved("text", self.notes.empty_column())
        if len(unparsed) > max(0.2 * (numbers.count + len(unparsed)), 1) or len(unparsed) >= numbers.count:
            if numbers.count < len(unparsed) or holds_dates(cells) or numbers.code:
                return self._as_saved(None)
            return self._as_saved(None, self.notes.text_among_numbers(self._cells_at(unparsed), few=False))
        code = numbers.code or spellings.exponent_code(cells)
        if code or (names_a_code(self.name) and (code := spellings.serial_code(cells, numbers.values))):
            return self._as_saved(None, self.notes.codes_kept(code))
        if arrow.is_text(cells) and names_an_id(self.name) and not _are_written_plainly(numbers, cells):
            return self._as_saved("text")
        if len(unparsed):
            # A few levels such as 0, 1, 2 and '3+' are a category, and not numbers with a typing error.
            few_levels = pc.count_distinct(cells).as_py() <= min(10, numbers.count // 3)
            note = self.notes.text_among_numbers(self._cells_at(unparsed), few=not few_levels)
            return self._as_saved("category" if few_levels else "text", note)
        return None

    def _as_numbers(self, numbers: Numbers, *given: Note) -> SourceColumn:
        notes = list(given)
        if len(numbers.words):
            words = pc.unique(as_text(self.cells.values.take(numbers.words))).to_pylist()
            rows = ShortList(tuple(map(self.sheet.row_at, numbers.words[:MOST_LISTED])), len(numbers.words))
            notes.append(self.notes.missing_words(words, rows))
        if len(numbers.unparsed):
            notes.append(self.notes.text_as_missing(self._cells_at(numbers.unparsed)))
        if numbers.unit:
            notes.append(self.notes.unit_removed(numbers.unit))
        if numbers.trailing_minus:
            notes.append(self.notes.trailing_minus(numbers.trailing_minus))
        is_guessed = not (self.choice.kind or self.cells.declared)
        if is_guessed and (pair := spellings.codes_with_equal_numbers(self.cells.values, numbers)):
            notes.append(self.notes.joined_spellings(pair))
        if len(bare := self._without_percent_signs(numbers)):
            if self.choice.percent is None:
                notes.append(self.notes.percent_signs_mixed(self._cells_at(bare)))
            else:
                numbers = replace(numbers, values=_with_point_moved(numbers.values, -2, bare))
        kind = likely_kind.kind_of_numbers(numbers.values)
        if is_guessed and kind == "integer" and self._holds_codes(numbers.values, notes):
            kind = "category"
        if self.choice.kind == "integer" and kind == "number":
            notes.append(self.notes.fractions_in_integers())
        kind = self.choice.read_as or kind
        return SourceColumn(self.name, kind, numbers.values, numbers.decimal, tuple(notes))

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
        name = self.name
        names_codes = names_an_id(name) or names_an_entity(name) or names_a_class(name)
        if names_codes and likely_kind.are_few_codes(values):
            return True
        if names_a_numbered_thing(name) and likely_kind.are_few_codes(values):
            notes.append(self.notes.named_as_codes())
            return True
        metadata = self.codebook.metadata
        if metadata.measure == "nominal" and not metadata.value_labels and likely_kind.are_few_codes(values):
            notes.append(self.notes.declared_nominal())
            return True
        return likely_kind.is_a_numbered_tick_box(values)

    def _cells_at(self, positions: Ints) -> ShortList:
        """Quote the first few of these cells, each with its row."""
        first = positions[:MOST_LISTED]
        cells = as_text(self.cells.values.take(first)).to_pylist()
        rows = (str(row) if isinstance(row, int) else row for row in map(self.sheet.row_at, first))
        places = zip(cells, rows, strict=True)
        quotes = (Message("{text!q} in row {row}", text=text, row=row) for text, row in places)
        return ShortList(tuple(quotes), len(positions))


def with_number_dates(column: SourceColumn) -> SourceColumn:
    """Return the column with the kind 'date' if its numbers are dates. Its cells do not change."""
    if column.kind not in NUMERIC_KINDS or not holds_number_dates(column.name, column.values):
        return column
    example = as_text(column.values.drop_null()[:1])[0].as_py()
    note = ColumnNotes(column.name).number_dates(example)
    return replace(column, kind="date", notes=(*column.notes, note))


def _are_written_plainly(numbers: Numbers, cells: pa.Array) -> bool:
    """Return whether the numbers would be written as these cells, which have no leading zeros."""
    if pa.types.is_integer(numbers.values.type) and numbers.values.null_count == cells.null_count:
        characters = arrow.raw_bytes(cells)
        if characters.min() >= ord("0") and characters.max() <= ord("9"):
            return True  # Writing a million IDs is slow.
    return bool(as_text(numbers.values).equals(cells))


def _with_point_moved(values: pa.Array, places: int, positions: Ints) -> pa.Array:
    """Move the decimal point of these cells as in the text, since 5.1 / 100 is not quite 0.051."""
    levels = Levels.of(values.take(positions))
    numbers = arrow.floats(values).copy()
    moved = [float(Decimal(name).scaleb(places)) for name in levels.names]
    numbers[positions] = np.array([*moved, np.nan])[levels.codes]
    return pa.array(numbers, from_pandas=True)
