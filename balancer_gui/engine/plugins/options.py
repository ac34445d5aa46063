"""A method's options as forms, help and flags see them, read from its pydantic fields."""

import json
from dataclasses import dataclass
from typing import Any, get_args

from pydantic.fields import FieldInfo

from ...api.declaration import OptionType, option_type, subject_of
from ...api.method import Method, Slider
from ...api.option_types import Blank, Subject
from ...messages import Message, Refusal, Text, shortened

_AMOUNT_HELP = Message(
    "How large each class should become: a ratio of the smaller classes to the largest (1 is equal sizes), "
    "a percentage of each class's own size, or a count for each class."
)
_NO_TEXT = Message("")
_FORMS = {
    "boolean": "true or false",
    "text": "text",
    "amount": '0.5, 150% or {"B": 40}',
    "sizes": 'mean, a number of rows or {"B": 40}',
    "column": "a column's name",
    "list": 'a JSON list, such as ["a", "b"]',
    "mapping": 'a JSON mapping, such as {"old": "new"}',
    "formula": "a formula, such as [age] > 60",
}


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
    """A number that may be left empty."""
    blank: Message = _NO_TEXT
    """What leaving it empty means."""
    names: Subject | None = None
    """What its text, its items or its keys name."""

    @property
    def choice_titles(self) -> list[Message]:
        return [Message(str(choice).replace("_", " ")) for choice in self.choices]

    @property
    def allowed(self) -> Text:
        """What may be given, in words."""
        if self.type in ("integer", "number"):
            low = "" if self.minimum is None else f" from {self.minimum:g}"
            high = "" if self.maximum is None else f" up to {self.maximum:g}"
            blank = f", or {self.blank or 'none'}" if self.optional else ""
            return f"{'a whole number' if self.type == 'integer' else 'a number'}{low}{high}{blank}"
        return _FORMS.get(self.type) or " or ".join(map(str, self.choices))

    def parsed(self, value: Any) -> Any:
        """A flag gives every value as text, and so may a form."""
        if self.type == "choice":
            return {str(choice): choice for choice in self.choices}.get(str(value), value)
        if not isinstance(value, str):
            return value
        if self.optional and value.strip().lower() in (
            "",
            "none",
            "null",
            self.blank.english,
            str(self.blank),
        ):
            return None
        if self.type not in ("list", "mapping"):
            return value
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            raise Refusal(
                f"{self.name} cannot be {shortened(value)}: give {self.allowed}. "
                "In most shells, that needs single quotes around it."
            ) from None


def options_of(method: type[Method]) -> tuple[Option, ...]:
    defaults = method().model_dump(mode="json")
    return tuple(
        _option(name, field, option_type(name, field), defaults.get(name, field.default))
        for name, field in method.model_fields.items()
    )


def _option(name: str, field: FieldInfo, kind: OptionType, default: Any) -> Option:
    def limit(closed: str, open_: str, inward: int) -> float | None:
        for rule in field.metadata:
            if (bound := getattr(rule, closed, None)) is not None:
                return bound
            if (bound := getattr(rule, open_, None)) is not None:
                return bound + inward if kind == "integer" else bound
        return None

    low, high = limit("ge", "gt", 1), limit("le", "lt", -1)
    sliders = [(rule.low, rule.high) for rule in field.metadata if isinstance(rule, Slider)]
    return Option(
        name=name,
        title=Message(field.title or name.replace("_", " ").capitalize()),
        help=Message(field.description or (_AMOUNT_HELP if kind == "amount" else "")),
        type=kind,
        default=default,
        choices=get_args(field.annotation) if kind == "choice" else (),
        minimum=low,
        maximum=high,
        slider=sliders[0] if sliders else None if low is None or high is None else (low, high),
        optional=type(None) in get_args(field.annotation),
        blank=Message(next((rule.means for rule in field.metadata if isinstance(rule, Blank)), "")),
        names=subject_of(field),
    )
