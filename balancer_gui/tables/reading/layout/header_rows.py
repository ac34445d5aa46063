"""Where a table's header is, and the names that its one, two or three rows give."""

from collections import Counter
from dataclasses import dataclass

from ....messages import Note, Refusal
from ....numerics.arrays import Ints
from . import layout_notes, orange
from .grid import Grid
from .header import UNITS, YEAR, Top, is_datum, is_word
from .survey_header import is_answer_row, survey_names


@dataclass(frozen=True)
class Header:
    first: int
    count: int
    names: list[str]
    width: int
    """How many cells it was written with."""
    declarations: list[orange.Declaration]

    @classmethod
    def of(cls, grid: Grid, first: int, count: int, *, is_plain: bool = False) -> "Header":
        indices = list(range(first, first + count))
        names, *lower = grid.rows(indices)
        declarations = orange.declarations(*lower) if count == 3 else []
        if count == 2:
            names = survey_names(names, *lower) or joined_names(names, *lower)
        elif count == 1 and not is_plain:
            names, declarations = orange.without_prefixes(names)
        return cls(first, count, names, int(grid.widths[indices].max()), declarations)


def find_header(grid: Grid, used: Ints, chosen: int | None, notes: list[Note]) -> tuple[Header | None, int]:
    """The header, if there is one, and the index from which the rows are data."""
    if chosen == 0:
        return None, int(used[0])
    if chosen is None:
        first, count = _likely_rows(grid, used, notes)
    elif chosen - grid.first_row in used:
        first, count = chosen - grid.first_row, 1
    else:
        raise Refusal(
            f"Row {chosen} is empty or past the end, so it cannot be the header. Choose another row."
        )
    if len(titles := used[used < first]):
        notes.append(
            layout_notes.titles(
                titles + grid.first_row,
                grid.row_text(titles[0]),
                may_be_header=chosen is None and grid.filled[titles[0]] > 1,
                may_be_table=chosen is None and bool((grid.filled[titles] > 1).sum() > 2),
            )
        )
    header = Header.of(grid, first, count, is_plain=chosen is not None) if count else None
    if header and header.declarations:
        notes.append(layout_notes.orange_header(first + grid.first_row))
    return header, first + count


def _likely_rows(grid: Grid, used: Ints, notes: list[Note]) -> tuple[int, int]:
    """The table's first row, and how many rows its header has."""
    top, first = Top.of(grid, used), int(used[0])
    below = [row for row, index in zip(top.rows, top.indices, strict=True) if index > first + 2]
    if below:
        kinds, flags = grid.rows([first + 1, first + 2])
        if orange.declares_columns(kinds, flags, below):
            return first, 3
    at = top.start()
    for lower in (at, at + 1):
        if is_grouped_header(top, lower) or is_answer_row(top, lower):
            notes.append(layout_notes.grouped_header(top.indices[lower] + grid.first_row))
            return top.indices[lower - 1], 2
    row = top.indices[at] + grid.first_row
    if not top.is_header(at):
        notes.append(layout_notes.no_header(row))
        return top.indices[at], 0
    if top.has_numbered_names(at):
        notes.append(layout_notes.numbered_header(row))
    return top.indices[at], 1


def is_grouped_header(top: Top, lower: int) -> bool:
    """Only if the lower row cannot name every column by itself."""
    if not top.follows_at_once(lower) or lower + 1 == len(top.rows):
        return False
    groups, names = top.rows[lower - 1], top.rows[lower]
    starts = _group_starts(groups, names)
    if sum(map(bool, groups)) < 2 or all(start in (None, j) for j, start in enumerate(starts)):
        return False
    for j, name in enumerate(names):
        below = top.column(j, lower)
        if is_datum(name) and (not YEAR.fullmatch(name) or any(map(YEAR.fullmatch, below))):
            return False
        if is_word(name) and name in below:
            return False
    if _repeated(names):
        return not _repeated(joined_names(groups, names))
    has_gaps = any(is_word(group) and not name for group, name in zip(groups, names, strict=True))
    return has_gaps and any(names[j] for j in top.numeric) and not any(map(is_datum, groups))


def joined_names(groups: list[str], names: list[str]) -> list[str]:
    """A name gets its group's in front if it needs it, and so do those before it in the group."""
    starts, repeated = _group_starts(groups, names), _repeated(names)
    last = {starts[j]: j for j, name in enumerate(names) if name in repeated or UNITS.fullmatch(name)}
    return [
        f"{groups[start]} {name}" if start is not None and j <= last.get(start, -1) else name or groups[j]
        for j, (start, name) in enumerate(zip(starts, names, strict=True))
    ]


def _group_starts(groups: list[str], names: list[str]) -> list[int | None]:
    """For each column, where its group begins. A group's name stands over its first column, or over all."""
    starts: list[int | None] = []
    start = None
    for j, (group, name) in enumerate(zip(groups, names, strict=True)):
        if name in ("", group):
            start = None
        elif group and (start is None or group != groups[start]):
            start = j
        starts.append(start)
    return starts


def _repeated(names: list[str]) -> set[str]:
    return {name for name, count in Counter(names).items() if name and count > 1}
