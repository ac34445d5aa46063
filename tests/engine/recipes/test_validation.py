"""Validation errors become plain messages."""

from typing import Literal

import pytest
from pydantic import BaseModel, Field, model_validator

from balancer_gui.engine.recipes.validation import validated
from balancer_gui.languages import using_language
from balancer_gui.messages import Message, Refusal
from tests import pseudo_language


class Options(BaseModel, extra="forbid", allow_inf_nan=False):
    share: float = Field(default=0.5, gt=0, le=1)
    count: int = Field(default=1, ge=1, lt=2**31)
    flag: bool = False
    text: str = ""
    items: list[str] = []
    pairs: dict[str, str] = {}
    choice: Literal[1, 2, 3] = 1

    @model_validator(mode="after")
    def _check_flag(self):
        if self.flag:
            raise ValueError(Message("the flag needs {count} rows", count=2000))
        return self


def refusal_of(values):
    with pytest.raises(Refusal) as refused:
        validated(Options, values)
    return refused.value


@pytest.mark.parametrize(
    ("name", "value", "required"),
    [
        ("share", 0, "greater than 0"),
        ("share", 2, "at most 1"),
        ("share", "x", "a number"),
        ("share", None, "a number"),
        ("share", float("nan"), "a finite number"),
        ("count", 0, "at least 1"),
        ("count", 2**31, "less than 2147483648"),
        ("count", 1.5, "a whole number"),
        ("count", "x", "a whole number"),
        ("count", None, "a whole number"),
        ("flag", "x", "true or false"),
        ("flag", None, "true or false"),
        ("text", 1, "text"),
        ("items", 1, "a list"),
        ("pairs", 1, "a JSON object"),
        ("choice", 4, "1, 2 or 3"),
    ],
)
def test_a_common_error_says_what_is_required_and_can_be_translated(name, value, required):
    refusal = refusal_of({name: value})
    assert (refusal.kind, refusal.message.english) == (
        "invalid_value",
        f"{name} cannot be {value}: it must be {required}.",
    )
    with using_language(pseudo_language.install()):
        assert pseudo_language.english_words(str(refusal.message.values["reason"])) == []


def test_a_validators_own_message_comes_through_as_a_sentence():
    message = refusal_of({"flag": True}).message
    assert message.english == "The flag needs 2,000 rows."
    assert message.values["reason"].values["text"].values == {"count": 2000}


def test_an_unknown_option_is_refused_with_the_known_ones():
    refusal = refusal_of({"size": 1})
    assert refusal.kind == "unknown_option"
    assert refusal.message.english.endswith("are share, count, flag, text, items, pairs and choice.")
