"""Defines `Note`, which tells the analyst of a guess, an adjustment or a problem, and its one-click `Remedy`.

It merges many notes of one kind into one, and adds up the notes from the chunks of a large file.
Code goes by a note's kind, columns and classes, and never by its wording.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal, TypeAlias

from .message import MOST_LISTED, Message, QuotedList, ShortList, Text, english

Level: TypeAlias = Literal["question", "error", "warning", "advice", "info"]
"""Most urgent first. A question or an error must be settled before anything is exported."""

PLAIN = "plain"
"""The kind of a note that came as a finished sentence, as from `context.warn`."""

_AMONG = {
    "new": Message("{sentence} (This applies to the added rows.)"),
    "test": Message("{sentence} (This applies to the test rows.)"),
}
_MOST_UNMERGED = 3
_MOST_UNMERGED_PLAIN = 8
"""Finished sentences may each say something else, so more of them stay apart."""


@dataclass(frozen=True)
class Remedy:
    """A change that one click makes. `edit` turns a recipe into the remedied one."""

    label: Text
    edit: Callable[[Any], Any] = field(compare=False)
    flag: str = ""
    """The same change on the command line."""
    opens: Literal["", "comparison", "weights", "start_over", "combining"] = ""
    """What the window shows after the change, such as a comparison or an export with weights."""
    about: str = ""
    """This is the sheet that the dialog for combining tables starts with."""


@dataclass(frozen=True)
class Note:
    kind: str
    template: Text
    """It is the template of a `Message`, in which `{columns}` and `{classes}` are always quoted lists."""
    level: Level = "info"
    columns: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    values: Mapping[str, Any] = field(default_factory=dict, compare=False)
    """The one named `count`, lists and `ShortList` add up over the chunks of a large file."""
    remedies: tuple[Remedy, ...] = ()
    flag: Text = ""
    """The command-line option for what the sentence suggests, if no remedy has it. Only the CLI shows it."""
    merged: Text = ""
    """The template for many notes of this kind as one. `{notes}` is how many, and `{count}` their sum."""
    step: Text = ""
    """The title of the step that it is about."""
    among: str = ""
    """'new' or 'test', if it is about those rows only."""
    details: tuple["Note", ...] = ()
    """The notes that were merged into this one."""
    sentence: Message = field(init=False)
    """The template with its values. `message` adds the step and the rows that it is about."""

    def __post_init__(self) -> None:
        names = {"columns": QuotedList.of(self.columns), "classes": QuotedList.of(self.classes)}
        object.__setattr__(self, "sentence", Message(self.template, **names | dict(self.values)))

    @classmethod
    def of(
        cls,
        kind: str,
        template: Text,
        level: Level = "info",
        /,
        *,
        columns: Iterable[str] = (),
        classes: Iterable[str] = (),
        remedies: Iterable[Remedy] = (),
        flag: Text = "",
        merged: Text = "",
        **values: Any,
    ) -> "Note":
        return cls(
            kind, template, level, tuple(columns), tuple(classes), values, tuple(remedies), flag, merged
        )

    @classmethod
    def plain(cls, text: Text, level: Level = "info", remedies: Iterable[Remedy] = ()) -> "Note":
        return cls.of(PLAIN, "{text}", level, remedies=remedies, text=Message(text))

    @property
    def message(self) -> Message:
        message = Message(_AMONG[self.among], sentence=self.sentence) if self.among else self.sentence
        return Message("{step}: {message}", step=self.step, message=message) if self.step else message

    @property
    def text(self) -> str:
        return str(self.message)

    def __str__(self) -> str:
        return self.text

    @property
    def blocks(self) -> bool:
        return self.level in ("question", "error")

    def about_column(self, name: str) -> "Note":
        template = Message("Column {columns}: {text}") if self.kind == PLAIN else self.template
        return replace(self, template=template, columns=self.columns or (name,))

    def with_flags(self) -> str:
        """Return the text as the command line prints it."""
        flags = [self.flag, *(f"{remedy.label}: {remedy.flag}" for remedy in self.remedies if remedy.flag)]
        return " ".join([self.text, *(f"[{flag}]" for flag in flags if flag)])

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "level": self.level,
            "text": self.message.english,
            "step": english(self.step) or None,
            "columns": list(self.columns),
            "classes": list(self.classes),
            "remedies": [{"label": english(remedy.label), "flag": remedy.flag} for remedy in self.remedies],
            "details": [note.message.english for note in self.details],
        }


def as_note(warning: object) -> Note:
    """Return what was given to `context.warn` as a note."""
    if isinstance(warning, Note):
        return warning
    return Note.plain(warning if isinstance(warning, Message) else str(warning), "warning")


def merged(notes: Iterable[Note]) -> list[Note]:
    """Merge many notes of one kind into one, in the place of the first. It keeps them as its details."""
    distinct = list(dict.fromkeys(notes))
    alike: dict[Hashable, list[Note]] = defaultdict(list)
    for note in distinct:
        alike[_merge_key(note)].append(note)
    answer = []
    for note in distinct:
        group = alike[_merge_key(note)]
        if len(group) <= (_MOST_UNMERGED_PLAIN if note.kind == PLAIN else _MOST_UNMERGED):
            answer.append(note)
        elif note is group[0]:
            answer.append(_merge(group))
    return answer


class Tally:
    """Adds up the notes of a file's chunks, so that they read as the whole file's would."""

    def __init__(self) -> None:
        self._notes: dict[Hashable, Note] = {}

    def add(self, note: Note) -> None:
        key = note if note.kind == PLAIN else (_merge_key(note), note.template, note.columns, note.classes)
        self._notes[key] = _summed(self._notes[key], note) if key in self._notes else note

    @property
    def notes(self) -> list[Note]:
        return list(self._notes.values())


def _merge_key(note: Note) -> Hashable:
    return note.kind, note.level, note.step, note.among


def _merge(group: Sequence[Note]) -> Note:
    first = group[0]
    columns = tuple(dict.fromkeys(name for note in group for name in note.columns))
    classes = tuple(dict.fromkeys(name for note in group for name in note.classes))
    values: dict[str, Any] = {"first": first.sentence}
    if first.merged and all(note.merged == first.merged for note in group):
        count = sum(note.values.get("count", 0) for note in group)
        template = first.merged
        values = {**first.values, "notes": len(group), "count": count}
    elif first.kind != PLAIN and len(columns) > len(first.columns):
        template = Message("{first} The same applies to {others:# more column|# more columns}: {others!q}.")
        values["others"] = columns[len(first.columns) :]
    elif first.kind != PLAIN and len(classes) > len(first.classes):
        template = Message("{first} The same applies to {others:# more class|# more classes}: {others!q}.")
        values["others"] = classes[len(first.classes) :]
    else:
        template = Message("{first} There {more:is # more note|are # more notes} like this one.")
        values["more"] = len(group) - 1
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
    """For each remedy that every note has, return one that settles them all."""
    by_label: dict[Text, list[Remedy]] = defaultdict(list)
    for note in group:
        for remedy in note.remedies:
            by_label[remedy.label].append(remedy)
    return tuple(
        Remedy(
            label,
            partial(_apply_all, same),
            " ".join(dict.fromkeys(remedy.flag for remedy in same[:MOST_LISTED])).strip(),
        )
        for label, same in by_label.items()
        if len(same) == len(group)
    )


def _apply_all(remedies: Sequence[Remedy], recipe: Any) -> Any:
    for remedy in remedies:
        recipe = remedy.edit(recipe)
    return recipe


def _summed(earlier: Note, later: Note) -> Note:
    values = dict(earlier.values)
    for name, value in earlier.values.items():
        if name == "count" or isinstance(value, ShortList):
            values[name] = value + later.values[name]
        elif isinstance(value, list | tuple):
            values[name] = tuple(dict.fromkeys([*value, *later.values[name]]))
    return replace(earlier, values=values)
