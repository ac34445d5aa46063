"""What Balancer tells the analyst about a guess, an adjustment or a shortfall.

A note is data. Code goes by its kind, columns and classes, and never by its English.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal, TypeAlias

from .templates import MOST_LISTED, Examples, filled

Level: TypeAlias = Literal["question", "error", "warning", "advice", "info"]
"""Most urgent first. A question or an error must be settled before anything is exported."""

PLAIN = "plain"
"""The kind of a note that came as a finished sentence, as from `context.warn`."""

_AMONG = {"new": "{sentence} (among the new rows).", "test": "{sentence} (among the test rows)."}
_MOST_APART = 3
"""Up to this many notes of one kind stand each on its own."""
_MOST_PLAIN = 8
"""Finished sentences may each say something else, so more of them stand apart."""
_LIKEWISE = {
    "columns": "{first} The like holds for {others:# more column|# more columns}: {others!q}.",
    "classes": "{first} The like holds for {others:# more class|# more classes}: {others!q}.",
    "": "{first} There {more:is # more such note|are # more such notes}.",
}


@dataclass(frozen=True)
class Remedy:
    """A change that one click makes. `edit` turns a recipe into the remedied one."""

    label: str
    edit: Callable[[Any], Any] = field(compare=False)
    flag: str = ""
    """The same change on the command line."""
    opens: Literal["", "comparison", "weights", "start_over"] = ""
    """What the window shows after the change: a comparison, an export with weights, or a fresh start."""


@dataclass(frozen=True)
class Note:
    kind: str
    template: str
    """Whole sentences. `{columns}` and `{classes}` are quoted lists, and `templates` has the other rules."""
    level: Level = "info"
    columns: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    values: Mapping[str, Any] = field(default_factory=dict, compare=False)
    """The one named `count`, lists and `Examples` add up over the parts of a large file."""
    remedies: tuple[Remedy, ...] = ()
    flag: str = ""
    """The flag for what the sentence suggests, where no remedy has it. Only the command line shows it."""
    merged: str = ""
    """The template for many notes of this kind as one. `{notes}` is how many, and `{count}` their sum."""
    step: str = ""
    """The title of the step that it is about."""
    among: str = ""
    """'new' or 'test', if it is about those rows only."""
    details: tuple["Note", ...] = ()
    """The notes that were merged into this one."""
    sentence: str = field(init=False)

    def __post_init__(self) -> None:
        template = self.template.replace("{columns}", "{columns!q}").replace("{classes}", "{classes!q}")
        named = {"columns": self.columns, "classes": self.classes, **self.values}
        object.__setattr__(self, "sentence", filled(template, named))

    @classmethod
    def of(
        cls,
        kind: str,
        template: str,
        level: Level = "info",
        /,
        *,
        columns: Iterable[str] = (),
        classes: Iterable[str] = (),
        remedies: Iterable[Remedy] = (),
        flag: str = "",
        merged: str = "",
        **values: Any,
    ) -> "Note":
        return cls(
            kind, template, level, tuple(columns), tuple(classes), values, tuple(remedies), flag, merged
        )

    @classmethod
    def plain(cls, text: str, level: Level = "info", remedies: Iterable[Remedy] = ()) -> "Note":
        return cls.of(PLAIN, "{text}", level, remedies=remedies, text=str(text))

    @property
    def text(self) -> str:
        text = self.sentence
        if self.among:
            text = _AMONG[self.among].format(sentence=text.removesuffix("."))
        return f"{self.step}: {text}" if self.step else text

    @property
    def blocks(self) -> bool:
        return self.level in ("question", "error")

    def about_column(self, name: str) -> "Note":
        template = "Column {columns}: {text}" if self.kind == PLAIN else self.template
        return replace(self, template=template, columns=self.columns or (name,))

    def with_flags(self) -> str:
        """The note as the command line prints it."""
        flags = [self.flag, *(f"{remedy.label}: {remedy.flag}" for remedy in self.remedies if remedy.flag)]
        return " ".join([self.text, *(f"[{flag}]" for flag in flags if flag)])

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "level": self.level,
            "text": self.text,
            "step": self.step or None,
            "columns": list(self.columns),
            "classes": list(self.classes),
            "remedies": [{"label": remedy.label, "flag": remedy.flag} for remedy in self.remedies],
            "details": [note.text for note in self.details],
        }


class NoteText(str):
    """A note's text that still holds the note. `context.warn` carries text, and plugins may rely on that."""

    note: Note

    @classmethod
    def of(cls, note: Note) -> "NoteText":
        text = cls(note.text)
        text.note = note
        return text


def note_in(text: object) -> Note:
    """What was given to `context.warn`, as a note."""
    return text.note if isinstance(text, NoteText) else Note.plain(str(text), "warning")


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
