"""Describes a method's pydantic fields as options for forms and help, and parses values given as text."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import InitVar, dataclass
from functools import reduce
from typing import Any, NamedTuple, get_args

from pydantic.fields import FieldInfo

from ...api.choice_titles import choice_title, given_titles
from ...api.declaration import OptionType, option_type, subject_of
from ...api.method import Method, Slider
from ...api.option_types import Blank, Subject
from ...messages import Message, Refusal

_AMOUNT_HELP = Message(
    "The class sizes after this step. Use a ratio of minority to majority class (1 means equal sizes), a "
    "percentage of each class to add or remove, or a row count for each class."
)
_NO_TEXT = Message("")
_FORMS = {
    "boolean": Message("true or false"),
    "text": Message("any text"),
    "amount": Message('0.5, 150% or {"B": 40}'),
    "sizes": Message('mean, a number of rows or {"B": 40}'),
    "column": Message("a column name"),
    "table": Message("the name of a table, which --table NAME=FILE gives"),
    "list": Message('a JSON list, such as ["a", "b"]'),
    "mapping": Message('a JSON object, such as {"old": "new"}'),
    "formula": Message("a formula, such as [age] > 60"),
}
_NUMBER_FORMS = {  # The key is the type, and how a value must compare with the minimum and the maximum.
    ("integer", "", ""): Message("a whole number"),
    ("integer", ">=", ""): Message("a whole number of at least {low:g}"),
    ("integer", "", "<="): Message("a whole number up to {high:g}"),
    ("integer", ">=", "<="): Message("a whole number from {low:g} to {high:g}"),
    ("number", "", ""): Message("a number"),
    ("number", ">=", ""): Message("a number of at least {low:g}"),
    ("number", ">", ""): Message("a number above {low:g}"),
    ("number", "", "<="): Message("a number up to {high:g}"),
    ("number", "", "<"): Message("a number below {high:g}"),
    ("number", ">=", "<="): Message("a number from {low:g} to {high:g}"),
    ("number", ">=", "<"): Message("a number of at least {low:g} and below {high:g}"),
    ("number", ">", "<="): Message("a number above {low:g} and up to {high:g}"),
    ("number", ">", "<"): Message("a number above {low:g} and below {high:g}"),
}


class _Wording(NamedTuple):
    """An option needs this only to describe its values."""

    titles: Mapping[str | int, str] = {}
    excludes_minimum: bool = False
    excludes_maximum: bool = False


_PLAIN_WORDING = _Wording()


@dataclass(frozen=True)
class Option:
    name: str
    title: Message
    help: Message
    type: OptionType
    default: Any
    choices: tuple[str | int, ...] = ()
    minimum: float | None = None
    maximum: float | None = None
    slider: tuple[float, float] | None = None
    optional: bool = False
    """It is a number that may be left empty."""
    blank: Message = _NO_TEXT
    """This says what leaving it empty means."""
    names: Subject | None = None
    """The option's values may refer to columns, labels or rows, which the form then offers."""
    wording: InitVar[_Wording] = _PLAIN_WORDING
    """It is not a field, because `balancer methods --json` prints every field."""

    def __post_init__(self, wording: _Wording) -> None:
        object.__setattr__(self, "wording", wording)  # Under this name, `dataclasses.replace` keeps it.

    @property
    def _wording(self) -> _Wording:
        wording: _Wording = vars(self)["wording"]
        return wording

    @property
    def choice_titles(self) -> list[Message]:
        return [Message(choice_title(choice, self._wording.titles)) for choice in self.choices]

    @property
    def allowed(self) -> Message:
        """Describe the values that may be given, as a noun phrase."""
        if self.type == "choice":
            choices = [Message("{choice}", choice=str(choice)) for choice in self.choices]
            return reduce(lambda first, last: Message("{first} or {last}", first=first, last=last), choices)
        if self.type in _FORMS:
            return _FORMS[self.type]
        above = "" if self.minimum is None else ">" if self._wording.excludes_minimum else ">="
        below = "" if self.maximum is None else "<" if self._wording.excludes_maximum else "<="
        form = _NUMBER_FORMS[self.type, above, below]
        numbers = Message(form, low=self.minimum, high=self.maximum)
        if self.optional:
            return Message("{numbers}, or {blank}", numbers=numbers, blank=self.blank or "none")
        return numbers

    def parsed(self, value: Any) -> Any:
        """Convert a value from text, since a flag gives every value as text, and so may a form."""
        if self.type == "choice":
            return {str(choice): choice for choice in self.choices}.get(str(value), value)
        if not isinstance(value, str):
            return value
        words_for_blank = ("", "none", "null", self.blank.english, str(self.blank))
        if self.optional and value.strip().lower() in words_for_blank:
            return None
        if self.type not in ("list", "mapping"):
            return value
        if self.type == "list" and self.names in ("columns", "other_columns") and value[:1] not in "[":
            return [value]
        with suppress(ValueError, RecursionError):
            return json.loads(value)
        template = Message(
            "{name} cannot be {value:.60t}: use {form}. On the command line, put it in single quotes."
        )
        raise Refusal.of("invalid_value", template, name=self.name, value=value, form=self.allowed)


def field_title(name: str) -> Message:
    return Message(name.replace("_", " ").capitalize())


def options_of(method: type[Method]) -> tuple[Option, ...]:
    defaults = method().model_dump(mode="json")
    fields = method.model_fields.items()
    return tuple(_option(name, field, defaults.get(name, field.default)) for name, field in fields)


def _option(name: str, field: FieldInfo, default: Any) -> Option:
    kind = option_type(name, field)

    def limit(inclusive: str, exclusive: str, inward: int) -> tuple[float | None, bool]:
        """Return the limit, and whether the limit itself is excluded."""
        for rule in field.metadata:
            if (bound := getattr(rule, inclusive, None)) is not None:
                return bound, False
            if (bound := getattr(rule, exclusive, None)) is not None:
                return (bound + inward, False) if kind == "integer" else (bound, True)
        return None, False

    low, excludes_low = limit("ge", "gt", 1)
    high, excludes_high = limit("le", "lt", -1)
    whole_range = None if low is None or high is None else (low, high)
    sliders = [(rule.low, rule.high) for rule in field.metadata if isinstance(rule, Slider)]
    return Option(
        name=name,
        title=Message(field.title) if field.title else field_title(name),
        help=Message(field.description or (_AMOUNT_HELP if kind == "amount" else "")),
        type=kind,
        default=default,
        choices=get_args(field.annotation) if kind == "choice" else (),
        minimum=low,
        maximum=high,
        slider=sliders[0] if sliders else whole_range,
        optional=type(None) in get_args(field.annotation),
        blank=Message(next((rule.means for rule in field.metadata if isinstance(rule, Blank)), "")),
        names=subject_of(field),
        wording=_Wording(given_titles(field), excludes_low, excludes_high),
    )
