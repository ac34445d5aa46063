"""Finding the table in a grid, and noting every row and column that is left out."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow.compute as pc

from ....api.errors import Refusal
from ....api.notes import Note, Remedy, rows_named
from ....api.phrases import counted, listed, quoted
from ....numerics.arrays import Ints
from ....numerics.parallel import in_parallel
from ....numerics.progress import Progress
from ... import arrow
from ...columns.names import usable_names
from ...settings import Reading
from ...sheet import Cells, Sheet, Source
from .footer import foot_rows, subtotal_rows, summary_rows
from .grid import Grid
from .header import Top

_SAMPLE = 100
_KEEP = Remedy(
    "Keep such rows", lambda settings: settings.with_reading(keep_all_rows=True), "--keep-all-rows"
)


@dataclass(frozen=True)
class Stretch:
    """Where in its file a grid lies. Units are looked for only at the start, and totals only at the end."""

    rows_above: int = 0
    ends_file: bool = True


WHOLE_FILE = Stretch()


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
    header, body = _header_and_body(grid, used, reading.header_row, notes)
    if len(body) and not reading.keep_all_rows:
        body = _without_asides(grid, header, body, notes, stretch)
    if not len(body):
        raise Refusal(
            "It has a header but no rows below it. Export the table again, or choose another header row."
        )
    first = body[0] if header is None else header
    if len(empty := np.flatnonzero(grid.filled[first : body[-1]] == 0) + first + grid.first_row):
        notes.append(Note.plain(f"Left out {counted(len(empty), 'empty row')}: {rows_named(empty)}."))
    _check_widths(grid, header, body, notes)
    columns = _columns(grid, header, body, notes, progress)
    source = replace(source, header_row=0 if header is None else header + grid.first_row)
    return Sheet(source, columns, body + grid.first_row, tuple(notes), grid.first_row + len(grid) - 1)


def _header_and_body(
    grid: Grid, used: Ints, chosen: int | None, notes: list[Note]
) -> tuple[int | None, Ints]:
    if chosen == 0:
        return None, used
    if chosen is not None:
        start, is_header = chosen - grid.first_row, True
        if start not in used:
            raise Refusal(
                f"Row {chosen} is empty or past the end, so it cannot be the header. Choose another row."
            )
    else:
        top = _top(grid, used)
        at = top.start()
        start, is_header = top.indices[at], top.is_header(at)
        row = start + grid.first_row
        if not is_header:
            text = f"Row {row} looks like data, so the table has no header and its columns are numbered."
            notes.append(Note.plain(text, "warning", (_header_remedy("Use it as the header", row),)))
        elif top.has_numbered_names(at):
            text = f"Row {row} is taken as the header, although its names are numbers."
            notes.append(Note.plain(text, "warning", (_header_remedy("There is no header", 0),)))
    if len(titles := used[used < start]):
        remedy = _header_remedy("Use it as the header", int(titles[0]) + grid.first_row)
        text = (
            f"Left out the title above the table, {rows_named(titles + grid.first_row)}: "
            f"{_shown(grid, titles[0])}."
        )
        remedies = (remedy,) if chosen is None and grid.filled[titles[0]] > 1 else ()
        may_be_a_table = chosen is None and (grid.filled[titles] > 1).sum() > 2
        notes.append(Note.plain(text, "warning" if may_be_a_table else "info", remedies))
    return (start, used[used > start]) if is_header else (None, used[used >= start])


def _without_asides(grid: Grid, header: int | None, body: Ints, notes: list[Note], stretch: Stretch) -> Ints:
    def leave_out(indices: Ints, what: str) -> Ints:
        where = rows_named(indices + grid.first_row)
        looks = "looks" if len(indices) == 1 else "look"
        notes.append(
            Note.plain(
                f"Left out {where}, which {looks} like {what}: {_shown(grid, indices[0])}.",
                "warning",
                (_KEEP,),
            )
        )
        return body[~np.isin(body, indices)]

    if header is not None and len(repeats := _repeats_of(grid, header, body)):
        body = leave_out(repeats, "the header again")
    if len(body) < 2:
        return body
    top = _top(grid, body)
    if header is not None and not stretch.rows_above and top.is_units(0):
        body = leave_out(body[:1], "units")
    if stretch.ends_file and len(summary := summary_rows(grid, body, top.numeric)):
        body = leave_out(summary, "a second table")
    for index, what in foot_rows(grid, body, top.numeric) if stretch.ends_file else ():
        body = leave_out(np.array([index]), what)
    if len(subtotals := subtotal_rows(grid, body)):
        where = rows_named(subtotals + grid.first_row)
        notes.append(
            Note.plain(
                f"There may be totals in {where}. They are kept as data: "
                "if they are totals, remove them from the file.",
                "warning",
            )
        )
    return body


def _repeats_of(grid: Grid, header: int, body: Ints) -> Ints:
    (names,), repeats = grid.rows([header]), body
    for cells, name in zip(grid.columns, names, strict=True):
        if name and len(repeats):
            repeats = repeats[arrow.flags(pc.equal(cells.values, name))[repeats]]
    # In a table of one text column, a cell that equals the name may well be a value.
    return repeats if grid.filled[header] > 1 or _top(grid, body).numeric else repeats[:0]


def _check_widths(grid: Grid, header: int | None, body: Ints, notes: list[Note]) -> None:
    widths = grid.widths[body]
    usual = int(np.bincount(widths).argmax())
    expected = usual if header is None else int(grid.widths[header])
    for cells in grid.columns[expected:]:
        if len(spilled := body[arrow.flags(cells.values.is_valid())[body]]):
            raise Refusal(
                f"Row {spilled[0] + grid.first_row} has {grid.widths[spilled[0]]} cells, where "
                f"{'most rows have' if header is None else 'the header has'} {expected}: "
                f"{_shown(grid, spilled[0])}. "
                "Put quotes around any cell that holds the separator, or choose the separator and header row."
            )
    named = expected if header is None else max(j for j, name in enumerate(grid.rows([header])[0], 1) if name)
    for odd, fault in ((widths < named, "fewer"), (widths > max(usual, expected), "more")):
        if odd.any():
            text = (
                f"There are {fault} cells than columns in {rows_named(body[odd] + grid.first_row)}. "
                "They are read from the left: check that they are in the right columns."
            )
            notes.append(Note.plain(text, "warning"))


def _columns(
    grid: Grid, header: int | None, body: Ints, notes: list[Note], progress: Progress
) -> dict[str, Cells]:
    unbroken = body[-1] - body[0] + 1 == len(body)

    def cut(cells: Cells) -> Cells:
        values = cells.values[body[0] : body[-1] + 1] if unbroken else cells.values.take(body)
        return Cells(values, None if cells.stored_numbers is None else cells.stored_numbers[body])

    columns = list(in_parallel(cut, grid.columns, progress, worthwhile=len(body) > 20_000))
    given = [""] * len(columns) if header is None else grid.rows([header])[0]
    kept = [j for j, cells in enumerate(columns) if given[j] or cells.values.null_count < len(body)]
    if gaps := sorted(set(range(kept[0], kept[-1])) - set(kept)):
        notes.append(
            Note.plain(
                f"Left out {counted(len(gaps), 'empty column')} with no name: "
                f"{listed([str(j + 1) for j in gaps])}."
            )
        )
    names = usable_names([given[j] for j in kept], [] if header is None else notes)
    padded = [
        name
        for name, j in zip(names, kept, strict=True)
        if (cells := grid.trimmed[j]) is not None and cells[body].any()
    ]
    if padded:
        notes.append(Note.plain(f"Removed the spaces around values in {quoted(padded)}."))
    return {name: columns[j] for name, j in zip(names, kept, strict=True)}


def _top(grid: Grid, indices: Ints) -> Top:
    return Top.of(grid.rows(indices[:_SAMPLE]), indices[:_SAMPLE].tolist())


def _shown(grid: Grid, index: int) -> str:
    return quoted([" | ".join(filter(None, grid.rows([index])[0]))])


def _header_remedy(label: str, row: int) -> Remedy:
    return Remedy(label, lambda settings: settings.reread(header_row=row), f"--header-row {row}")
