"""Validates command-line, form and recipe values with pydantic, and turns the first error into a refusal."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from ...messages import Message, Refusal, ShortList, Text

Model = TypeVar("Model", bound=BaseModel)

_REASONS = {  # The keys are pydantic's types of error.
    "greater_than": Message("it must be greater than {limit}"),
    "greater_than_equal": Message("it must be at least {limit}"),
    "less_than": Message("it must be less than {limit}"),
    "less_than_equal": Message("it must be at most {limit}"),
    "finite_number": Message("it must be a finite number"),
    "float_type": Message("it must be a number"),
    "float_parsing": Message("it must be a number"),
    "int_type": Message("it must be a whole number"),
    "int_parsing": Message("it must be a whole number"),
    "int_from_float": Message("it must be a whole number"),
    "bool_type": Message("it must be true or false"),
    "bool_parsing": Message("it must be true or false"),
    "string_type": Message("it must be text"),
    "list_type": Message("it must be a list"),
    "dict_type": Message("it must be a JSON object"),
}


def validated(model: type[Model], values: Mapping[str, Any], prefix: str = "") -> Model:
    """Return the model with these values, or raise a refusal that names the first bad one."""
    try:
        return model.model_validate(dict(values))
    except ValidationError as errors:
        error = errors.errors()[0]
    name = ".".join(str(part) for part in error["loc"] if part != "root")
    if error["type"] == "extra_forbidden":
        template = Message(
            "There is no option '{name}'. The options are {options}."
            if len(error["loc"]) == 1 and model.model_fields
            else "There is no option '{name}'. Remove it."
        )
        options = ShortList.of(list(model.model_fields), most=20)
        raise Refusal.of("unknown_option", template, name=name, options=options)
    reason = _reason(error)
    if not name:
        raise Refusal.of("invalid_value", "{reason!c}.", reason=Message("{text!u}", text=reason))
    template = Message("{name} cannot be {value:.60t}: {reason!c}.")
    raise Refusal.of("invalid_value", template, name=prefix + name, value=str(error["input"]), reason=reason)


def _reason(error: Mapping[str, Any]) -> Text:
    details = error.get("ctx", {})
    for argument in getattr(details.get("error"), "args", ()):
        if isinstance(argument, Message):  # A validator raised ValueError(Message(...)).
            return argument
    if error["type"] in _REASONS:
        return Message(_REASONS[error["type"]], limit=error["msg"].rpartition(" ")[2])
    if error["type"] == "literal_error" and " or " in details["expected"]:
        first, _, last = details["expected"].rpartition(" or ")
        return Message("it must be {first} or {last}", first=first, last=last)
    return error["msg"].removeprefix("Value error, ").replace("Input should", "it must")
