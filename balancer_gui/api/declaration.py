"""Checks that a plugin's method class is declared correctly, and finds which editor each option needs."""

import inspect
import re
from typing import Annotated, Any, Literal, TypeAlias, get_args, get_origin

from pydantic.fields import FieldInfo

from ..messages import quoted
from .amounts import Amount, Sizes
from .choice_titles import check_choice_titles
from .formula import Formula
from .method import Method, Purpose, State
from .option_types import RefersTo, Subject

_PlainType: TypeAlias = Literal["boolean", "integer", "number", "text", "choice"]
OptionType: TypeAlias = Literal[
    _PlainType, "amount", "sizes", "column", "table", "list", "mapping", "formula"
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


def checked_declaration(method: object, base: type[Method]) -> type[Method]:
    """Return the class, or raise TypeError if it breaks the plugin contract."""
    if isinstance(method, base):
        raise TypeError("its hook must return the class, without brackets after its name")
    if not (inspect.isclass(method) and issubclass(method, base)):
        raise TypeError(f"it is not a subclass of {base.__name__}")
    if inspect.isabstract(method):
        raise TypeError(f"it does not define {quoted(sorted(method.__abstractmethods__))}")
    _check_menu_entry(method)
    learns = getattr(method, "learns", None)
    if hasattr(base, "learns") and not (inspect.isclass(learns) and issubclass(learns, State)):
        raise TypeError("its `learns` must be a subclass of State")
    for option, field in method.model_fields.items():
        if field.is_required():
            raise TypeError(f"its option '{option}' has no default")
        option_type(option, field)
        check_choice_titles(option, field)
    return method


def _check_menu_entry(method: type[Method]) -> None:
    if typed := [name for name in ("id", "title") if name in method.model_fields]:
        raise TypeError(f"its `{typed[0]}` has a type, which makes it an option; leave the type out")
    if not (isinstance(getattr(method, "id", None), str) and re.fullmatch(r"[a-z][a-z0-9_]*", method.id)):
        raise TypeError("it needs an `id` of lower-case letters, digits and underscores")
    title = getattr(method, "title", None)
    if not (isinstance(title, str) and title and isinstance(method.source, str)):
        raise TypeError("it needs a `title`, and that and its `source` must be text")
    if not (isinstance(method.purpose, Purpose) and isinstance(method.rank, int)):
        raise TypeError("its `purpose` must be a Purpose, and its `rank` a whole number")
    names = method.also_called
    if not (isinstance(names, tuple | list) and all(isinstance(name, str) for name in names)):
        raise TypeError("its `also_called` must be a tuple of names")
    main = method.main_options
    if main is not None and not (
        isinstance(main, tuple) and all(name in method.model_fields for name in main)
    ):
        raise TypeError("its `main_options` must be a tuple of the names of its options")


def option_type(name: str, field: FieldInfo) -> OptionType:
    """Return the type of editor that the option needs, or raise TypeError if no form could show it."""
    if name == "column":
        raise TypeError("the option name 'column' is kept for choosing a step's columns")
    origin = get_origin(field.annotation)
    arguments = get_args(field.annotation)
    if origin is Literal and all(type(choice) in (str, int) for choice in arguments):
        return "choice"
    if origin in (list, dict) and arguments and all(map(_is_text, arguments)):
        return "list" if origin is list else "mapping"
    if field.annotation is str and subject_of(field) in ("columns", "other_columns", "tables"):
        return "table" if subject_of(field) == "tables" else "column"
    if field.annotation not in _TYPES:
        raise TypeError(
            f"its option '{name}' has the unsupported type {field.annotation}; use bool, int, float, str, "
            "Literal, Amount, Sizes, ColumnName, TableName, Label, Formula, an optional number, or a list or "
            "dict of text"
        )
    return _TYPES[field.annotation]


def subject_of(field: FieldInfo) -> Subject | None:
    """Return what the option's text names. For a list that is its items, and for a mapping its keys."""
    first = next(iter(get_args(field.annotation)), None)
    marks = (*field.metadata, *getattr(first, "__metadata__", ()))
    return next((mark.subject for mark in marks if isinstance(mark, RefersTo)), None)


def _is_text(annotation: Any) -> bool:
    return (get_args(annotation)[0] if get_origin(annotation) is Annotated else annotation) is str
