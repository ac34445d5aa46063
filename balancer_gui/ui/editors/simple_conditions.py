"""Conditions of column, comparison and value: the formula that they make, and the way back from it."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import pyarrow as pa

from ...api.formula import Formula
from ...batches.batch import NUMERIC
from ...edits.formula_writing import Constant, needs_exact
from ...engine.stages.stage import Stage
from ...messages import Refusal, quoted
from ...numerics import arrow
from .typed_values import typed_date, typed_number

Content: TypeAlias = Literal["number", "code", "flag", "date", "text", "unknown"]
"""What a column holds. A code is a label that is a number."""

_EQUALITY = {"=": "is", "<>": "is not"}
_ORDER = {">": ">", ">=": ">=", "<": "<", "<=": "<="}
_TIME = {"<": "before", ">": "after", "<=": "on or before", ">=": "on or after"}
_SEARCH = {"contains": "contains", "lacks": "does not contain"}
GAPS = {"empty": "is empty", "filled": "is not empty"}
COMPARISONS: dict[Content, dict[str, str]] = {
    "number": _EQUALITY | _ORDER | GAPS,
    "code": _EQUALITY | _ORDER | GAPS,
    "flag": _EQUALITY | GAPS,
    "date": _TIME | _EQUALITY | GAPS,
    "text": _EQUALITY | _SEARCH | GAPS,
    "unknown": _EQUALITY | _ORDER | _SEARCH | GAPS,
}

_CALLS = {
    ("empty", False): "ISBLANK({})",
    ("filled", False): "NOT(ISBLANK({}))",
    ("contains", False): "CONTAINS({}, {})",
    ("lacks", False): "NOT(CONTAINS({}, {}))",
    ("=", True): "EXACT({}, {})",
    ("<>", True): "NOT(EXACT({}, {}))",
}
_FORMS = _CALLS | {(sign, False): f"{{}} {sign} {{}}" for sign in _EQUALITY | _ORDER}
_COLUMN = r"(\[(?:[^\]]|\]\])*\])"
_CONSTANT = r'("(?:[^"]|"")+"|-?\d{1,400}(?:\.\d+)?(?:e[+-]?\d+)?|TRUE|FALSE)'
_LONGEST = 5000


@dataclass(frozen=True)
class Condition:
    column: str
    comparison: str
    value: Constant = ""
    exact: bool = False
    """Letter case counts."""

    @property
    def formula(self) -> str:
        return _FORMS[self.comparison, self.exact].format(
            Formula.column(self.column), Formula.literal(self.value)
        )


def content_of(stage: Stage | None, name: str) -> Content:
    if stage is None or name not in stage.columns:
        return "unknown"
    column = stage.columns[name]
    if column.kind in NUMERIC:
        return "number"
    if column.kind == "date":
        return "date"
    if pa.types.is_boolean(column.untouched.values.type):
        return "flag"
    return "code" if arrow.is_numeric(column.untouched.values) else "text"


def typed_condition(stage: Stage | None, name: str, comparison: str, typed: str) -> Condition | None:
    """None while a part is missing. A value that does not fit the column raises a Refusal."""
    if not name or not (typed or comparison in GAPS):
        return None
    if comparison in GAPS:
        return Condition(name, comparison)
    content = content_of(stage, name)
    if comparison in _SEARCH:
        return Condition(name, comparison, typed)
    if content in ("number", "code") or (content == "unknown" and comparison in _ORDER):
        return Condition(name, comparison, typed_number(typed))
    if content == "date":
        return Condition(name, comparison, typed_date(typed))
    if content == "flag":
        if typed.strip().lower() not in ("true", "false"):
            raise Refusal(f"Column {quoted([name])} holds true and false. Choose one of those.")
        return Condition(name, comparison, typed.strip().lower() == "true")
    could_differ = content == "text" and comparison in _EQUALITY
    return Condition(
        name, comparison, typed, could_differ and stage is not None and needs_exact(stage, name, typed)
    )


def joined_conditions(conditions: Sequence[Condition], join: str) -> str:
    """`join` is AND or OR."""
    parts = ", ".join(condition.formula for condition in conditions)
    return f"{join}({parts})" if len(conditions) > 1 else parts


def conditions_in(formula: str) -> tuple[list[Condition], str] | None:
    """What `joined_conditions` was given, or None for a formula that it could not have written."""
    text, join = formula.strip(), "AND"
    if len(text) > _LONGEST:
        return None
    if call := re.fullmatch(r"(AND|OR)\s*\((.+)\)", text, re.IGNORECASE | re.DOTALL):
        join, text = call[1].upper(), call[2].strip()
    conditions = []
    while text:
        if (first := _first_condition(text)) is None:
            return None
        conditions.append(first[0])
        if text := first[1].lstrip():
            if not (call and text[0] in ",;" and text[1:]):
                return None
            text = text[1:].lstrip()
    return conditions, join


def _pattern(form: str) -> re.Pattern[str]:
    parts = [re.escape(part).replace(",", "[,;]") for part in re.findall(r"\{\}|\w+|[<>=]+|\S", form)]
    pattern = r"\s*".join(parts).replace(r"\{\}", _COLUMN, 1).replace(r"\{\}", _CONSTANT, 1)
    return re.compile(pattern, re.IGNORECASE | re.ASCII)


_PATTERNS = {key: _pattern(form) for key, form in _FORMS.items()}


def _first_condition(text: str) -> tuple[Condition, str] | None:
    """With the text that follows it."""
    for (comparison, exact), pattern in _PATTERNS.items():
        if found := pattern.match(text):
            value = "" if comparison in GAPS else _constant(found[2])
            if isinstance(value, float) and math.isinf(value):
                return None
            name = found[1][1:-1].replace("]]", "]")
            return Condition(name, comparison, value, exact), text[found.end() :]
    return None


def _constant(spelled: str) -> Constant:
    if spelled.startswith('"'):
        return spelled[1:-1].replace('""', '"')
    if spelled.isalpha():
        return spelled.upper() == "TRUE"
    return int(spelled) if spelled.lstrip("-").isdigit() else float(spelled)
