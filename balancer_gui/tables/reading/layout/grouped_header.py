"""A header of two rows, in which the upper one names groups of columns."""

from collections import Counter

from .header import UNITS, YEAR, Top, is_datum, is_word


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
