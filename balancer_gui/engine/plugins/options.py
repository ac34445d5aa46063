"""A method's options as forms, help and flags see them, read from its pydantic fields."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

from ...api.declaration import OptionType, option_type
from ...api.errors import Refusal
from ...api.method import Method, Slider
from ...api.phrases import listed, shortened

Model = TypeVar("Model", bound=BaseModel)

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
    defaults = method().model_dump(mode="json")
    return tuple(
        _option(name, field, option_type(name, field), defaults[name])
        for name, field in method.model_fields.items()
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
