"""Parses the numbers and dates that the analyst types, and turns an option's value into text to edit."""

import json
import math
import re
from contextlib import suppress
from datetime import date, datetime

from ...messages import Message, Refusal
from ...messages.date_format import current_date_pattern

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE | re.ASCII)
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3}|\.000)")
_LONGEST_NUMBER = 400


def editable_text(value: object) -> str:
    """Return the text for an input box. The value may be anything that a recipe can hold."""
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False, default=str).removesuffix(".0")


def editable_texts(value: object) -> list[str]:
    return [editable_text(item) for item in value] if isinstance(value, list) else []


def parse_number(text: str) -> float:
    """Parse a number with a decimal point or a decimal comma. A whole number keeps every digit."""
    text = text.strip().replace("−", "-")
    if _MAYBE_THOUSANDS.fullmatch(text):
        template = Message("{text!q} can be read in two ways. Type {large} or {small}.")
        small = editable_text(float(text.replace(",", ".")))
        raise Refusal.of("ambiguous_number", template, text=text, large=re.sub("[.,]", "", text), small=small)
    if len(text) > _LONGEST_NUMBER or not _NUMBER.fullmatch(text):
        raise Refusal.of("not_a_number", "{text!q} is not a number. Type one such as 1500 or 2.5.", text=text)
    if not math.isfinite(number := float(text.replace(",", "."))):
        raise Refusal.of("number_too_large", "{text!q} is too large. Type a smaller number.", text=text)
    return int(text) if text.lstrip("+-").isdigit() else number


def parse_date(text: str) -> str:
    """Return the date as year-month-day. Accept the locale's spelling, or any that has one reading."""
    own = current_date_pattern().replace("yyyy", "%Y").replace("MM", "%m").replace("dd", "%d")
    fields = re.findall("%.", own)
    others = [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%d.%m.%Y",
        "%d/%m/%Y",
        "%m/%d/%Y",
        *(mark.join(fields) for mark in "./-"),
    ]
    readings = _readings(text, [own, own.replace(" ", "").rstrip(".")]) or _readings(text, others)
    if not readings:
        template = Message("{text!q} is not a date. Type year-month-day, such as 2024-12-31.")
        raise Refusal.of("not_a_date", template, text=text)
    if len(readings) > 1:
        template = Message("{text!q} can be read in two ways. Type year-month-day, such as 2024-12-31.")
        raise Refusal.of("ambiguous_date", template, text=text)
    return readings.pop().removesuffix(" 00:00:00")


def parse_day(text: str) -> date:
    day, _, time = parse_date(text).partition(" ")
    if time:
        raise Refusal.of("not_a_day", Message("{text!q} has a time of day. Type the date alone."), text=text)
    return date.fromisoformat(day)


def _readings(text: str, days: list[str]) -> set[str]:
    readings = set()
    for day in days:
        for clock in ("", " %H:%M", " %H:%M:%S"):
            with suppress(ValueError):
                readings.add(datetime.strptime(text.strip(), day + clock).isoformat(" "))
    return readings
