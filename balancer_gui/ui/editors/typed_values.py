"""Between values and what the analyst types for them."""

import json
import math
import re
from contextlib import suppress
from datetime import datetime

from ...messages import Refusal, quoted

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE | re.ASCII)
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3}|\.000)")
_LONGEST_NUMBER = 400


def as_typed(value: object) -> str:
    """Any value that a recipe may hold."""
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False, default=str).removesuffix(".0")


def typed_number(text: str) -> float:
    """With a decimal point or a decimal comma. A whole number keeps every digit."""
    text = text.strip().replace("−", "-")
    if _MAYBE_THOUSANDS.fullmatch(text):
        small, large = as_typed(float(text.replace(",", "."))), re.sub("[.,]", "", text)
        raise Refusal(f"{quoted([text])} can be read in two ways. Type {large} or {small}.")
    if len(text) > _LONGEST_NUMBER or not _NUMBER.fullmatch(text):
        raise Refusal(f"{quoted([text])} is not a number. Type one such as 1500 or 2.5.")
    if not math.isfinite(number := float(text.replace(",", "."))):
        raise Refusal(f"{quoted([text])} is too large. Type a smaller number.")
    return int(text) if text.lstrip("+-").isdigit() else number


def typed_date(text: str) -> str:
    """As year-month-day, from any spelling that has only one reading."""
    readings = set()
    for day in ("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y"):
        for clock in ("", " %H:%M", " %H:%M:%S"):
            with suppress(ValueError):
                readings.add(datetime.strptime(text.strip(), day + clock).isoformat(" "))
    if len(readings) != 1:
        problem = "can be read in two ways" if readings else "is not a date"
        raise Refusal(f"{quoted([text])} {problem}. Type year-month-day, such as 2024-12-31.")
    return readings.pop().removesuffix(" 00:00:00")
