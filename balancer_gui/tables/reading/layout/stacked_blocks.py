"""Several blocks on one sheet: the same table again under its header, or another table below the first."""

import numpy as np
import pyarrow.compute as pc

from ....numerics import arrow
from ....numerics.arrays import Ints
from .grid import Grid
from .header import YEAR, Top, is_word
from .header_rows import Header

_MOST_TITLE_ROWS = 3
_MOST_BLOCKS = 200
"""Only so many are looked at, at each end, since some files have an empty row after every row."""


def repeated_headers(grid: Grid, header: Header, body: Ints) -> Ints:
    repeats = [body[:0]]
    for names in filter(any, grid.rows(list(range(header.first, header.first + header.count)))):
        same = body[grid.filled[body] == sum(map(bool, names))] if header.count > 1 else body
        for j, name in enumerate(names):
            if name and len(same):
                same = same[arrow.flags(pc.equal(grid.columns[j].values, name))[same]]
        if not len(same):
            break
        repeats.append(same)
    # In a table of one text column, a cell that equals the name may well be a value.
    is_told_apart = sum(map(bool, header.names)) > 1 or Top.of(grid, body).numeric
    return np.unique(np.concatenate(repeats)) if is_told_apart else body[:0]


def block_titles(grid: Grid, header: Header, repeats: Ints, body: Ints) -> Ints:
    """Return the sparse rows above each repeated header.

    They are titles if an empty row parts them from the data, or if the first header has as many.
    So is a lone cell right above the header of three or more columns.
    """
    width = sum(map(bool, header.names))
    most_cells, first_titles = width // 2, np.count_nonzero(grid.filled[: header.first])
    titles: list[int] = []
    for repeat in repeats.tolist():
        end = start = int(np.searchsorted(body, repeat))
        while start > max(end - _MOST_TITLE_ROWS, 1) and grid.filled[body[start - 1]] <= most_cells:
            start -= 1
        sparse = body[start:end]
        count = first_titles or int(width > 2 and grid.filled[sparse[-1:]].tolist() == [1])
        after_a_gap = np.flatnonzero(grid.filled[sparse - 1] == 0)
        titles += sparse[after_a_gap[0] if len(after_a_gap) else max(len(sparse) - count, 0) :].tolist()
    return np.unique(np.array(titles, np.intp))


def second_table(grid: Grid, body: Ints) -> Ints:
    """Return the rows of another table. It comes after an empty row, and has a header of its own."""
    positions = np.flatnonzero(grid.filled[body[2:-1] - 1] == 0) + 2
    numeric = None
    for position in np.unique(np.append(positions[:_MOST_BLOCKS], positions[-_MOST_BLOCKS:])).tolist():
        near = body[position : position + _MOST_TITLE_ROWS + 1]
        at = int(near[np.argmax(grid.filled[near] > 1)])
        names = {j: cell for j, cell in enumerate(grid.rows([at])[0]) if cell}
        words = {j: name for j, name in names.items() if is_word(name)}
        are_names = all(j in words or YEAR.fullmatch(name) for j, name in names.items())
        if len(names) < 2 or at == body[-1] or not words or not are_names:
            continue
        numeric = Top.of(grid, body[:position]).numeric if numeric is None else numeric
        if any(grid.holds(j, name, body[:position]) for j, name in names.items()):
            continue
        years = sorted(int(name) for j, name in names.items() if j not in words)
        heads_years = len(years) > 1 and years == list(range(years[0], years[0] + len(years)))
        heads_numbers = words.keys() & (numeric or Top.of(grid, body[body > at]).numeric)
        if heads_years or (heads_numbers and not years):
            return body[position:]
    return body[:0]
