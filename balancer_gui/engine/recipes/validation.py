"""Checking the values that come from a flag, a form or a recipe file."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from ...messages import Refusal, listed, shortened

Model = TypeVar("Model", bound=BaseModel)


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
