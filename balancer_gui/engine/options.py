"""A method's options as forms, help and flags see them, read from its pydantic fields."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypeVar, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

from ..api.amounts import Amount
from ..api.errors import Refusal
from ..api.methods import Method, Slider
from ..api.phrases import listed, shortened

OptionType: TypeAlias = Literal["boolean", "integer", "number", "text", "choice", "amount"]
Model = TypeVar("Model", bound=BaseModel)

_TYPES: dict[Any, OptionType] = {
    bool: "boolean",
    int: "integer",
    float: "number",
    str: "text",
    Amount: "amount",
}
_AMOUNT_HELP = (
    "How large each class should become: a ratio of the smaller classes to the largest (1 is equal sizes), "
    "a percentage of each class's own size, or a count for each class."
)


@dataclass(frozen=True)
class Option:
    name: str
    title: str
    help: str
    type: OptionType
    default: Any
    choices: tuple[str | int, ...] = ()
    minimum: float | None = None
    maximum: float | None = None
    slider: tuple[float, float] | None = None

    @property
    def allowed(self) -> str:
        """What may be given, in words."""
        if self.type in ("integer", "number"):
            low = "" if self.minimum is None else f" from {self.minimum:g}"
            high = "" if self.maximum is None else f" up to {self.maximum:g}"
            return f"{'a whole number' if self.type == 'integer' else 'a number'}{low}{high}"
        fixed = {"boolean": "true or false", "text": "text", "amount": '0.5, 150% or {"B": 40}'}
        return fixed.get(self.type) or " or ".join(map(str, self.choices))


def options_of(method: type[Method]) -> tuple[Option, ...]:
    """Raises TypeError for a field that no form could show."""
    for name, field in method.model_fields.items():
        if field.is_required():
            raise TypeError(f"its option '{name}' has no default")
    types = {name: _type_of(name, field) for name, field in method.model_fields.items()}
    defaults = method().model_dump(mode="json")
    return tuple(
        _option(name, field, types[name], defaults[name]) for name, field in method.model_fields.items()
    )


def validated(model: type[Model], values: Mapping[str, Any], prefix: str = "") -> Model:
    """The model with these values, or a refusal that names the first bad one."""
    try:
        return model.model_validate(dict(values))
    except ValidationError as error:
        fault = error.errors()[0]
    name = ".".join(str(part) for part in fault["loc"] if part != "root")
    if fault["type"] == "extra_forbidden":
        known = listed(list(model.model_fields), most=20) if len(fault["loc"]) == 1 else ""
        raise Refusal(
            f"There is no option '{name}'." + (f" The options are {known}." if known else " Remove it.")
        )
    reason = fault["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    given = f"{prefix}{name} cannot be {shortened(str(fault['input']))}: " if name else ""
    raise Refusal(f"{given}{reason}." if given else f"{reason[:1].upper()}{reason[1:]}.")


def _type_of(name: str, field: FieldInfo) -> OptionType:
    if name == "column":
        raise TypeError("the option name 'column' is kept for choosing a step's columns")
    if get_origin(field.annotation) is Literal and all(
        type(c) in (str, int) for c in get_args(field.annotation)
    ):
        return "choice"
    if field.annotation not in _TYPES:
        raise TypeError(
            f"its option '{name}' has the unsupported type {field.annotation}; "
            "use bool, int, float, str, Literal or Amount"
        )
    return _TYPES[field.annotation]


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
        title=field.title or name.replace("_", " ").capitalize(),
        help=field.description or (_AMOUNT_HELP if kind == "amount" else ""),
        type=kind,
        default=default,
        choices=get_args(field.annotation) if kind == "choice" else (),
        minimum=low,
        maximum=high,
        slider=sliders[0] if sliders else None if low is None or high is None else (low, high),
    )
