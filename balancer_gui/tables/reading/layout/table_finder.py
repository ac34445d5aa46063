"""Finding the table in a grid, and noting every row and column that is left out."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ....messages import Note, Refusal, quoted
from ....numerics import arrow
from ....numerics.arrays import Ints
from ....numerics.progress import Progress
from ...columns.names import usable_names
from ...settings import Reading
from ...sheet import Cells, Sheet, Source
from ...spool import LazyDict
from . import layout_notes
from .footer import subtotal_rows, totals_and_footnotes
from .grid import Grid
from .header import Top
from .header_rows import Header, find_header
from .stacked_blocks import block_titles, repeated_headers, second_table
from .survey_header import question_rows


@dataclass(frozen=True)
class Stretch:
    """Where in its file a grid lies. Units are looked for only at the start, and totals only at the end."""

    starts_file: bool = True
    ends_file: bool = True
    header_rows: int = 0
    """A later stretch begins with a copy of the file's header, which has this many rows."""


WHOLE_FILE = Stretch()
_LONGEST_SUMMARY = 50


def find_table(
    grid: Grid,
    source: Source,
    reading: Reading,
    notes: list[Note],
    progress: Progress,
    stretch: Stretch = WHOLE_FILE,
) -> Sheet:
    used = np.flatnonzero(grid.filled)
    if not len(used):
        raise Refusal("All its cells are empty. Export the table again from where it came from.")
    if stretch.starts_file:
        header, start = find_header(grid, used, reading.header_row, notes)
    else:
        start = stretch.header_rows
        header = Header.of(grid, 0, start, is_plain=reading.header_row is not None) if start else None
    body = used[used >= start]
    questions: list[str] = []
    may_be_a_survey = len(body) and stretch.starts_file and not reading.keep_all_rows
    if header and may_be_a_survey and (count := question_rows(grid, header.names, body)):
        notes.append(layout_notes.survey_header(body[:count] + grid.first_row))
        (questions,), body = grid.rows(body[:1]), body[count:]
    if len(body) and not reading.keep_all_rows:
        body = _without_asides(grid, header, body, notes, stretch)
    if not len(body):
        raise Refusal(
            "It has a header but no rows below it. Export the table again, or choose another header row."
        )
    first = 0 if not stretch.starts_file else start
    end = body[-1] if stretch.ends_file else len(grid)
    if len(empty := np.flatnonzero(grid.filled[first:end] == 0) + first + grid.first_row):
        notes.append(layout_notes.empty_rows(empty))
    _check_widths(grid, header, body, notes)
    positions = _named_positions(grid, header, body, notes)
    body, positions = _shown(grid, body, positions, reading.skip_hidden, notes)
    columns = _columns(grid, header, positions, body, progress)
    if questions:
        columns = _with_labels(columns, {name: questions[j] for name, j in positions.items()})
    row, count = (header.first + grid.first_row, header.count) if header else (0, 0)
    hidden_rows = body[np.isin(body, grid.hidden_rows)] + grid.first_row if grid.hidden_rows else body[:0]
    source = replace(source, header_row=row, header_rows=count, hidden_rows=tuple(hidden_rows.tolist()))
    return Sheet(source, columns, body + grid.first_row, tuple(notes))


def _without_asides(
    grid: Grid, header: Header | None, body: Ints, notes: list[Note], stretch: Stretch
) -> Ints:
    def leave_out(indices: Ints, kind: str, shown: int = 1) -> Ints:
        texts = [grid.row_text(index) for index in indices[:shown]]
        notes.append(layout_notes.rows_left_out(kind, indices + grid.first_row, texts))
        return body[~np.isin(body, indices)]

    if header is not None and len(repeats := repeated_headers(grid, header, body)):
        body = leave_out(repeats, "repeated_header")
        if len(titles := block_titles(grid, header, repeats, body)):
            body = leave_out(titles, "block_titles")
    if len(body) < 2:
        return body
    if stretch.ends_file and len(other := second_table(grid, body)):
        is_small = len(other) <= min(_LONGEST_SUMMARY, len(body) / 2)
        body = leave_out(other, "second_table" if is_small else "large_second_table")
    top = Top.of(grid, body)
    if header is not None and stretch.starts_file and top.is_units(0):
        body = leave_out(body[:1], "units_row")
    if stretch.ends_file:
        totals, footnotes = totals_and_footnotes(grid, body, top.numeric)
        if totals:
            body = leave_out(np.array(totals), "total_rows", len(totals))
        if footnotes:
            body = leave_out(np.array(footnotes), "footnotes", len(footnotes))
    if len(subtotals := subtotal_rows(grid, body)):
        notes.append(layout_notes.subtotals(subtotals + grid.first_row))
    return body


def _check_widths(grid: Grid, header: Header | None, body: Ints, notes: list[Note]) -> None:
    widths = grid.widths[body]
    usual = int(np.bincount(widths).argmax())
    expected = usual if header is None else header.width
    for cells in grid.columns[expected:]:
        if len(spilled := body[arrow.flags(cells.values.is_valid())[body]]):
            text = grid.row_text(spilled[0])
            fault = (
                f"Row {spilled[0] + grid.first_row} has {grid.widths[spilled[0]]} cells, where "
                f"{'most rows have' if header is None else 'the header has'} {expected}: {quoted([text])}."
            )
            if "\\ |" in text:
                raise Refusal(
                    f"{fault} If a backslash makes the next mark text, choose it as the escape mark.",
                    flag="--escape backslash",
                )
            raise Refusal(
                f"{fault} Put quotes around any cell that holds the separator, "
                "or choose the separator and header row."
            )
    named = expected if header is None else max(j for j, name in enumerate(header.names, 1) if name)
    for odd, kind in ((widths < named, "short_rows"), (widths > max(usual, expected), "long_rows")):
        if odd.any():
            notes.append(layout_notes.uneven_rows(kind, body[odd] + grid.first_row))


def _named_positions(grid: Grid, header: Header | None, body: Ints, notes: list[Note]) -> dict[str, int]:
    def is_used(cells: Cells) -> bool:
        return cells.values.null_count < len(body) or bool(arrow.flags(cells.values.is_valid())[body].any())

    given = [""] * len(grid.columns) if header is None else header.names
    kept = [j for j, name in enumerate(given) if name or is_used(grid.columns[j])]
    if gaps := sorted(set(range(kept[0], kept[-1])) - set(kept)):
        notes.append(layout_notes.empty_columns([j + 1 for j in gaps]))
    names = usable_names([given[j] for j in kept], [] if header is None else notes)
    padded = [
        name
        for name, j in zip(names, kept, strict=True)
        if (cells := grid.trimmed[j]) is not None and cells[body].any()
    ]
    if padded:
        notes.append(layout_notes.spaces_removed(padded))
    return dict(zip(names, kept, strict=True))


def _shown(
    grid: Grid, body: Ints, positions: dict[str, int], skip_hidden: bool, notes: list[Note]
) -> tuple[Ints, dict[str, int]]:
    """The rows and columns to use, of which a worksheet may hide some."""
    if not (grid.hidden_rows or grid.hidden_columns):
        return body, positions
    is_hidden = np.isin(body, grid.hidden_rows)
    shown = {name: j for name, j in positions.items() if j not in grid.hidden_columns}
    if is_hidden.any() or shown != positions:
        names = [name for name in positions if name not in shown]
        notes.append(layout_notes.hidden(body[is_hidden] + grid.first_row, names, list(shown), skip_hidden))
    if skip_hidden and (is_hidden.all() or not shown):
        raise Refusal(
            "All of its table is hidden. Show some of it, or keep hidden cells in the import settings."
        )
    return (body[~is_hidden], shown) if skip_hidden else (body, positions)


def _columns(
    grid: Grid, header: Header | None, positions: dict[str, int], body: Ints, progress: Progress
) -> Mapping[str, Cells]:
    columns = grid.cut(positions, body, progress)
    if header is None or not header.declarations:
        return columns

    def declared(name: str) -> Cells:
        return header.declarations[positions[name]].applied_to(columns[name])

    return LazyDict({name: partial(declared, name) for name in positions})


def _with_labels(columns: Mapping[str, Cells], labels: Mapping[str, str]) -> Mapping[str, Cells]:
    def labelled(name: str) -> Cells:
        cells = columns[name]
        if labels[name] in ("", name) or "ImportId" in labels[name]:
            return cells
        return replace(cells, metadata=replace(cells.metadata, label=labels[name]))

    return LazyDict({name: partial(labelled, name) for name in columns})
