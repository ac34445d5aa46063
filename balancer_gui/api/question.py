"""Defines `Question`, with which a step stops and offers the analyst a few ways to go on."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from ..messages import Refusal, Text


@dataclass(frozen=True)
class Answer:
    label: Text
    """This is the text of its button."""
    options: Mapping[str, Any]
    """The step's options get these values, and the others stay as they are."""
    method: str | None = None
    """The step becomes the method with this id instead, and has only the options above."""


class Question(Refusal):
    """Raise it where a guess could give a wrong result: `Question.of(kind, template).offering(…)`."""

    answers: tuple[Answer, ...] = ()

    def offering(self, *answers: Answer) -> Self:
        self.answers = answers
        return self
