"""Making one note of many: of one kind about many things, or about one thing in many parts of a file."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from .notes import PLAIN, Note, Remedy
from .templates import MOST_LISTED, Examples

_MOST_APART = 3
"""Up to this many notes of one kind stand each on its own."""
_MOST_PLAIN = 8
"""Finished sentences may each say something else, so more of them stand apart."""
_LIKEWISE = {
    "columns": "{first} The like holds for {others:# more column|# more columns}: {others!q}.",
    "classes": "{first} The like holds for {others:# more class|# more classes}: {others!q}.",
    "": "{first} There {more:is # more such note|are # more such notes}.",
}


def merged(notes: Iterable[Note]) -> list[Note]:
    """Many notes of one kind become one, in the place of the first. It keeps them as its details."""
    distinct = list(dict.fromkeys(notes))
    alike: dict[Hashable, list[Note]] = defaultdict(list)
    for note in distinct:
        alike[_sort_of(note)].append(note)
    answer = []
    for note in distinct:
        group = alike[_sort_of(note)]
        if len(group) <= (_MOST_PLAIN if note.kind == PLAIN else _MOST_APART):
            answer.append(note)
        elif note is group[0]:
            answer.append(_as_one(group))
    return answer


class Tally:
    """Adds up the notes of a file's parts, so that they read as the whole file's would."""

    def __init__(self) -> None:
        self._notes: dict[Hashable, Note] = {}

    def add(self, note: Note) -> None:
        key = note if note.kind == PLAIN else (_sort_of(note), note.template, note.columns, note.classes)
        self._notes[key] = _summed(self._notes[key], note) if key in self._notes else note

    @property
    def notes(self) -> list[Note]:
        return list(self._notes.values())


def _sort_of(note: Note) -> Hashable:
    return note.kind, note.level, note.step, note.among


def _as_one(group: Sequence[Note]) -> Note:
    first = group[0]
    columns = tuple(dict.fromkeys(name for note in group for name in note.columns))
    classes = tuple(dict.fromkeys(name for note in group for name in note.classes))
    if first.merged and all(note.merged == first.merged for note in group):
        count = sum(note.values.get("count", 0) for note in group)
        template, values = first.merged, {**first.values, "notes": len(group), "count": count}
    else:
        others = {"columns": columns[len(first.columns) :], "classes": classes[len(first.classes) :], "": ()}
        about = next((name for name, names in others.items() if names and first.kind != PLAIN), "")
        template = _LIKEWISE[about]
        values = {"first": first.sentence, "others": others[about], "more": len(group) - 1}
    return replace(
        first,
        template=template,
        columns=columns,
        classes=classes,
        values=values,
        remedies=_shared_remedies(group),
        details=tuple(group),
    )


def _shared_remedies(group: Sequence[Note]) -> tuple[Remedy, ...]:
    """Each remedy that every note has, as one that settles them all."""
    by_label: dict[str, list[Remedy]] = defaultdict(list)
    for note in group:
        for remedy in note.remedies:
            by_label[remedy.label].append(remedy)
    return tuple(
        Remedy(
            label,
            partial(_use_all, same),
            " ".join(dict.fromkeys(one.flag for one in same[:MOST_LISTED])).strip(),
        )
        for label, same in by_label.items()
        if len(same) == len(group)
    )


def _use_all(remedies: Sequence[Remedy], recipe: Any) -> Any:
    for remedy in remedies:
        recipe = remedy.edit(recipe)
    return recipe


def _summed(earlier: Note, later: Note) -> Note:
    values = dict(earlier.values)
    for name, value in earlier.values.items():
        if name == "count" or isinstance(value, Examples):
            values[name] = value + later.values[name]
        elif isinstance(value, list | tuple):
            values[name] = tuple(dict.fromkeys([*value, *later.values[name]]))
    return replace(earlier, values=values)
