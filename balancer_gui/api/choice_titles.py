"""Defines `ChoiceTitles`, which names an option's choices in the window, and reads and checks it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo


@dataclass(frozen=True, eq=False)
class ChoiceTitles:
    """In a `Literal` option's `Annotated` type, this gives the titles that the window shows, by value."""

    titles: Mapping[Any, str]


def given_titles(field: FieldInfo) -> dict[str | int, str]:
    """Return the titles that the option gives its choices. A later `ChoiceTitles` overrides an earlier."""
    marks = (mark for mark in field.metadata if isinstance(mark, ChoiceTitles))
    return {choice: title for mark in marks for choice, title in mark.titles.items()}


def choice_title(choice: str | int, given: Mapping[str | int, str]) -> str:
    words = str(choice).replace("_", " ")
    return given.get(choice, words[:1].upper() + words[1:])


def check_choice_titles(name: str, field: FieldInfo) -> None:
    """Raise TypeError if the option has titles that do not fit its choices."""
    marks = [mark for mark in field.metadata if isinstance(mark, ChoiceTitles)]
    if not marks:
        return
    if get_origin(field.annotation) is not Literal:
        raise TypeError(f"its option '{name}' has ChoiceTitles, but is not a Literal")
    if not all(isinstance(mark.titles, Mapping) for mark in marks):
        raise TypeError(f"the ChoiceTitles of its option '{name}' must be a dict of values and titles")
    choices = get_args(field.annotation)
    given = given_titles(field)
    for choice, title in given.items():
        if choice not in choices:
            raise TypeError(f"its option '{name}' has a title for {choice!r}, which is not a choice")
        if not (isinstance(title, str) and title.strip()):
            raise TypeError(f"its option '{name}' needs text as the title of {choice!r}")
    if len({choice_title(choice, given) for choice in choices}) < len(choices):
        raise TypeError(f"its option '{name}' has two choices with the same title")
