"""Checking what a method's class declares, before a menu or a form is built from it."""

import inspect
import re
from typing import Annotated, Any, Literal, TypeAlias, get_args, get_origin

from pydantic.fields import FieldInfo

from ..messages import quoted
from .formula import Formula
from .method import Method, Purpose, State
from .option_types import Names, Subject
from .resampling.amounts import Amount, Sizes

OptionType: TypeAlias = Literal[
    "boolean",
    "integer",
    "number",
    "text",
    "choice",
    "amount",
    "sizes",
    "column",
    "list",
    "mapping",
    "formula",
]

_TYPES: dict[Any, OptionType] = {
    bool: "boolean",
    int: "integer",
    int | None: "integer",
    float: "number",
    float | None: "number",
    str: "text",
    Amount: "amount",
    Sizes: "sizes",
    Formula: "formula",
}
_CONTAINERS: dict[Any, OptionType] = {list: "list", dict: "mapping"}


def checked_declaration(method: object, base: type[Method]) -> type[Method]:
    """Raises TypeError for a class that breaks the contract."""
    if isinstance(method, base):
        raise TypeError("its hook must return the class, without brackets after its name")
    if not (inspect.isclass(method) and issubclass(method, base)):
        raise TypeError(f"it is not a subclass of {base.__name__}")
    if inspect.isabstract(method):
        raise TypeError(f"it does not define {quoted(sorted(method.__abstractmethods__))}")
    if typed := [name for name in ("id", "title") if name in method.model_fields]:
        raise TypeError(f"its `{typed[0]}` has a type, which makes it an option; leave the type out")
    name, title = getattr(method, "id", None), getattr(method, "title", None)
    if not (isinstance(name, str) and re.fullmatch(r"[a-z][a-z0-9_]*", name)):
        raise TypeError("it needs an `id` of lower-case letters, digits and underscores")
    if not (isinstance(title, str) and title and isinstance(method.source, str)):
        raise TypeError("it needs a `title`, and that and its `source` must be text")
    if not (isinstance(method.purpose, Purpose) and isinstance(method.rank, int)):
        raise TypeError("its `purpose` must be a Purpose, and its `rank` a whole number")
    if not (
        isinstance(method.also_called, tuple | list)
        and all(isinstance(one, str) for one in method.also_called)
    ):
        raise TypeError("its `also_called` must be a tuple of names")
    learns = getattr(method, "learns", None)
    if hasattr(base, "learns") and not (inspect.isclass(learns) and issubclass(learns, State)):
        raise TypeError("its `learns` must be a subclass of State")
    for option, field in method.model_fields.items():
        if field.is_required():
            raise TypeError(f"its option '{option}' has no default")
        option_type(option, field)
    return method


def option_type(name: str, field: FieldInfo) -> OptionType:
    """Raises TypeError for a field that no form could show."""
    if name == "column":
        raise TypeError("the option name 'column' is kept for choosing a step's columns")
    if get_origin(field.annotation) is Literal and all(
        type(choice) in (str, int) for choice in get_args(field.annotation)
    ):
        return "choice"
    parts = [_plain(part) for part in get_args(field.annotation)]
    if get_origin(field.annotation) in _CONTAINERS and parts and all(part is str for part in parts):
        return _CONTAINERS[get_origin(field.annotation)]
    if field.annotation not in _TYPES:
        raise TypeError(
            f"its option '{name}' has the unsupported type {field.annotation}; use bool, int, float, str, "
            "Literal, Amount, Sizes, ColumnName, Label, Formula, an optional number, or a list or dict of "
            "text"
        )
    return (
        "column" if field.annotation is str and subject_of(field) == "columns" else _TYPES[field.annotation]
    )


def subject_of(field: FieldInfo) -> Subject | None:
    """What the option's text names: for a list, its items, and for a mapping, its keys."""
    first = next(iter(get_args(field.annotation)), None)
    marks = (*field.metadata, *getattr(first, "__metadata__", ()))
    return next((mark.subject for mark in marks if isinstance(mark, Names)), None)


def _plain(annotation: Any) -> Any:
    return get_args(annotation)[0] if get_origin(annotation) is Annotated else annotation
