"""Puts the rows of several pieces under each other, matching their columns by name, and says what it did."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ....messages import Message, Note, Refusal
from ....numerics import arrow
from ....numerics.cell_text import as_text
from ....numerics.parallel import in_parallel
from ....numerics.progress import Progress
from ... import limits
from ...columns.name_matching import matching_names, renamed
from ...columns.names import FILE_COLUMN
from ...settings import ALL_SHEETS, Reading
from ...sheet import Cells, Sheet
from .decimal_marks import with_decimal_marks
from .pieces import Piece, require_related
from .stacked_cells import stacked_cells

_IN_PIECE = Message("In {piece!q}: {sentence}")


def stack(training: Sequence[Piece], test: Sequence[Piece], reading: Reading, progress: Progress) -> Sheet:
    """Return one sheet, in which the test pieces' rows come last."""
    require_related([*training, *test])
    pieces = _with_shared_names([*training, *test])
    every = dict.fromkeys(name for piece in pieces[: len(training)] for name in piece.sheet.columns)
    names = [name for name in every if name != FILE_COLUMN or len(training) == 1]
    limits.check_width(len(names))
    notes = [_about(piece, note) for piece in pieces for note in piece.sheet.notes]
    notes += _notes(pieces, len(training), names)
    parts, mark = with_decimal_marks(pieces, names, reading.decimal, notes, progress.part(0, 0.7))
    stacked = in_parallel(lambda name: stacked_cells(name, parts[name], mark), names, progress.part(0.7, 1))
    columns = {}
    for name, (cells, own_notes) in zip(names, stacked, strict=True):
        columns[name] = cells
        notes += own_notes
    if len(training) > 1:
        columns[FILE_COLUMN] = _file_cells(pieces)
    first = pieces[0].sheet
    later = first.file_rows[-1] + 1 + np.arange(sum(len(piece.sheet) for piece in pieces[1:]))
    numbers = np.concatenate([first.file_rows, later])
    is_hidden = np.concatenate([np.isin(one.sheet.file_rows, one.sheet.source.hidden_rows) for one in pieces])
    paths = dict.fromkeys(piece.sheet.source.path for piece in training)
    source = replace(
        first.source,
        sheet=ALL_SHEETS if reading.sheet == ALL_SHEETS and first.source.sheets else first.source.sheet,
        hidden_rows=tuple(numbers[is_hidden].tolist()),
        more_paths=tuple(filter(None, list(paths)[1:])),
        test_path=test[0].sheet.source.path if test else None,
        test_rows=sum(len(piece.sheet) for piece in test),
        stacked=tuple(piece.name for piece in training) if len(training) > 1 else (),
    )
    own_rows = tuple((piece.name, piece.sheet.file_rows) for piece in pieces)
    added = frozenset(name for name in columns if name not in first.columns)
    return Sheet(source, columns, numbers, tuple(notes), own_rows, added)


def _with_shared_names(pieces: Sequence[Piece]) -> list[Piece]:
    """Spell each column as the first piece that has it does."""
    known: dict[str, None] = {}
    result = []
    for piece in pieces:
        try:
            sheet = renamed(piece.sheet, matching_names(piece.sheet.columns.keys(), known))
        except Refusal as refusal:
            raise Refusal.of(refusal.kind, _IN_PIECE, piece=piece.name, sentence=refusal.message) from None
        known |= dict.fromkeys(sheet.columns)
        result.append(Piece(piece.name, sheet))
    return result


def _about(piece: Piece, note: Note) -> Note:
    values = {**note.values, "piece": piece.name, "sentence": note.sentence}
    return replace(note, template=_IN_PIECE, values=values, merged="")


def _file_cells(pieces: Sequence[Piece]) -> Cells:
    """Name each row's piece. Rows that were stacked before keep the name that they have."""
    chunks = []
    for piece in pieces:
        names = pa.repeat(arrow.text(piece.name), len(piece.sheet))
        earlier = piece.sheet.columns.get(FILE_COLUMN)
        chunks.append(names if earlier is None else pc.coalesce(as_text(earlier.values), names))
    return Cells(pa.concat_arrays(chunks), typed=True, declared="category")


def _notes(pieces: Sequence[Piece], training: int, names: list[str]) -> Iterator[Note]:
    if training > 1:
        template = Message("The rows of {pieces!q} are stacked. Column {columns} shows each row's source.")
        stacked = [piece.name for piece in pieces[:training]]
        yield Note.of("stacked", template, columns=[FILE_COLUMN], pieces=stacked)
    lacking: dict[tuple[str, ...], list[str]] = {}
    for name in names:
        without = tuple(piece.name for piece in pieces if name not in piece.sheet.columns)
        if without and name != FILE_COLUMN:
            lacking.setdefault(without, []).append(name)
    for without, columns in lacking.items():
        template = Message(
            "{columns:Column|Columns} {columns} {columns:is|are} not in {pieces!q}, so those rows have "
            "missing values there."
        )
        yield Note.of("columns_in_some_files", template, "warning", columns=columns, pieces=without)
    tested = {name: None for piece in pieces[training:] for name in piece.sheet.columns}
    known = {*names, FILE_COLUMN}
    if unseen := [name for name in tested if name not in known]:
        template = Message(
            "{names:Column|Columns} {names!q} {names:is|are} left out, because only the test file has "
            "{names:it|them}."
        )
        yield Note.of("columns_only_in_test_file", template, "warning", names=unseen)
    for first, second in combinations(pieces, 2):
        if _have_equal_cells(first.sheet, second.sheet):
            template = Message(
                "{first!q} and {second!q} contain exactly the same rows. If one is a copy, leave it out."
            )
            yield Note.of("equal_files", template, "warning", first=first.name, second=second.name)


def _have_equal_cells(first: Sheet, second: Sheet) -> bool:
    if len(first) != len(second) or first.columns.keys() != second.columns.keys():
        return False
    return all(cells.values.equals(second.columns[name].values) for name, cells in first.columns.items())
