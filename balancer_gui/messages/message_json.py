"""Stores a message as plain data, its English template and values, so it can be shown in any language."""

from datetime import date
from numbers import Integral, Real
from typing import Any

from .date_format import IsoDate
from .message import Message, QuotedList, ShortList, Text, _Joined


def text_to_json(text: Text) -> Any:
    return _to_json(text)


def text_from_json(saved: Any) -> Text:
    """Rebuild the text. Damaged data raises ValueError, LookupError, TypeError or AttributeError."""
    text = _from_json(saved)
    if not isinstance(text, Message | str):
        raise TypeError("this is not text")
    return text


def _to_json(value: Any) -> Any:
    match value:
        case Message():
            values = {name: _to_json(item) for name, item in value.values.items()}
            return {"template": value.template, "values": values}
        case _Joined():
            return {"parts": _to_json(value.parts), "separator": value.separator}
        case ShortList():
            return {
                "first": _to_json(value.first),
                "total": int(value.total),
                "conjunction": value.conjunction,
                "quoted": isinstance(value, QuotedList),
            }
        case list() | tuple():
            return [_to_json(item) for item in value]
        case date() | IsoDate():
            return {"date": str(value)}
        case None | bool():
            return value
        case Integral():
            return int(value)
        case Real():
            return float(value)
    return str(value)


def _from_json(saved: Any) -> Any:
    match saved:
        case {"template": str(template), "values": dict(values)}:
            return Message(template, **{name: _from_json(item) for name, item in values.items()})
        case {"parts": list(parts), "separator": str(separator)}:
            return _Joined(tuple(map(text_from_json, parts)), separator)
        case {"first": list(first), "total": int(total), "conjunction": conjunction, "quoted": quoted}:
            return (QuotedList if quoted else ShortList)(_from_json(first), total, conjunction)
        case {"date": str(iso)}:
            return IsoDate(iso)
        case dict():
            raise ValueError("this is not a stored value")
        case list():
            return tuple(map(_from_json, saved))
    return saved
